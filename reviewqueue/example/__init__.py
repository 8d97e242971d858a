"""The invented example that `reviewqueue demo` serves.

The companies, answers and decisions are made up, and the labels are a model's. The verdicts on
whole answers are real: the gates run as the example loads, and the local judge's were recorded.

    content    reads the invented documents and sentences in data/
    traffic    expands them to nine weeks of answers, with their faults
    logs       writes each answer as its application would log it
    reviewing  decides and labels by what is true of each claim
    story      plays it all through the product's actions, on the `clock`
    replay     stands in for the local judge; `record` makes its recording
"""
