"""The same digits, with another meaning. Each pair is tried in both directions."""

import pytest

from citations.numbers import missing_numbers

UNITS = [
    ("Give 40 mg of it.", "Give 40 mcg of it."),
    ("The jug holds 3 litres.", "The jug holds 3 gallons."),
    ("The track is 12 km long.", "The track is 12 miles long."),
    ("The track is 400 m long.", "The track is 400 ft long."),
    ("The plant makes 60 MW.", "The plant makes 60 kW."),
    ("The battery holds 60 kWh.", "The battery holds 60 kW."),
    ("The quota is 20 GB.", "The quota is 20 MB."),
    ("The link runs at 100 Mbps.", "The link runs at 100 Gbps."),
    ("Heat it to 90 °C.", "Heat it to 90 °F."),
    ("The limit is 70 mph.", "The limit is 70 km/h."),
    ("The plot covers 15 acres.", "The plot covers 15 hectares."),
    ("The timeout is 300 ms.", "The timeout is 300 seconds."),
    ("Take 5–10 mg.", "Take 5–10 ml."),
    ("The dose is 500mg.", "The dose is 500g."),
    ("The tyre takes 30 psi.", "The tyre takes 30 bar."),
    ("Das Paket wiegt 20 Kilogramm.", "Das Paket wiegt 20 Gramm."),
    ("Длина трассы 15 км.", "Длина трассы 15 м."),
    ("每袋重25千克。", "每袋重25克。"),
]
PERIODS = [
    ("Notice is 6 weeks.", "Notice is 6 months."),
    ("Notice is six weeks.", "Notice is six days."),
    ("It is a 30-day trial.", "It is a 30-minute trial."),
    ("Replies come within 48 hours.", "Replies come within 48 business days."),
    ("The plan costs $15 a month.", "The plan costs $15 a year."),
    ("The plan costs $15/week.", "The plan costs $15/day."),
    ("The monthly fee is €9.", "The annual fee is €9."),
    ("It allows 600 requests per minute.", "It allows 600 requests per hour."),
    ("Interest is 2% per month.", "Interest is 2% per annum."),
    ("Die Frist beträgt 14 Tage.", "Die Frist beträgt 14 Wochen."),
    ("Le bail dure 3 ans.", "Le bail dure 3 mois."),
    ("El plazo es de 10 días.", "El plazo es de 10 meses."),
    ("Cuesta 30 euros al mes.", "Cuesta 30 euros al año."),
    ("Срок составляет 5 лет.", "Срок составляет 5 дней."),
    ("保修期为12个月。", "保修期为12年。"),
    ("保証は3年です。", "保証は3か月です。"),
    ("보증 기간은 6개월입니다.", "보증 기간은 6년입니다."),
]
SIGNS = [
    ("Keep the vials at 70 °C.", "Keep the vials at −70 °C."),
    ("Keep the vials at 5 degrees.", "Keep the vials at minus 5 degrees."),
    ("The correlation was 0.42.", "The correlation was -0.42."),
    ("The margin was 3%.", "The margin was -3%."),
    ("Exports rose by 6%.", "The change in exports was −6%."),
    ("Exports fell by 6%.", "The change in exports was +6%."),
    ("Exports fell 6%.", "Exports grew 6%."),
    ("The balance is $250.", "The balance is -$250."),
    ("Bei 18 °C lagern.", "Bei -18 °C lagern."),
    ("Die Marge lag bei 3 %.", "Die Marge lag bei -3 %."),
    ("气温为15度。", "气温为零下15度。"),
]
CURRENCIES = [
    ("A ticket costs £35.", "A ticket costs $35."),
    ("A ticket costs 35 euros.", "A ticket costs 35 dollars."),
    ("A ticket costs CHF 35.", "A ticket costs EUR 35."),
    ("A ticket costs 35 USD.", "A ticket costs 35 CAD."),
    ("A ticket costs US$35.", "A ticket costs A$35."),
    ("A ticket costs ¥900.", "A ticket costs ₹900."),
    ("It raised $2.5 million.", "It raised €2.5 million."),
    ("It raised £4bn.", "It raised $4bn."),
    ("A call costs 20 cents.", "A call costs 20 dollars."),
    ("Bilet kosztuje 50 zł.", "Bilet kosztuje 50 €."),
    ("Билет стоит 500 рублей.", "Билет стоит 500 долларов."),
    ("票价为80美元。", "票价为80欧元。"),
    ("票价为80美元。", "票价为80元。"),
]
SCALES = [
    ("It has 50K users.", "It has 50M users."),
    ("It has 50 users.", "It has 50k users."),
    ("It raised $7m.", "It raised $7bn."),
    ("Es kostete 9 Millionen Euro.", "Es kostete 9 Milliarden Euro."),
    ("Es kostete 9 Billionen Euro.", "It cost 9 billion euros."),
    ("Il a coûté 9 millions.", "Il a coûté 9 milliards."),
    ("Costó 9 millones.", "Costó 9 mil millones."),
    ("Custou 9 milhões.", "Custou 9 bilhões."),
    ("Это стоило 9 млн.", "Это стоило 9 млрд."),
    ("Maliyeti 9 milyon lira.", "Maliyeti 9 milyar lira."),
    ("It cost 9 lakh.", "It cost 9 crore."),
    ("营收为9万元。", "营收为9亿元。"),
    ("It holds 4 × 10^5 cells.", "It holds 4 × 10^8 cells."),
    ("The step was 1e-4.", "The step was 1e4."),
    ("The share was 0.6%.", "The share was 60%."),
]
TIMES = [
    ("The desk opens at 7 am.", "The desk opens at 7 pm."),
    ("The desk opens at 7:15 am.", "The desk opens at 19:15."),
    ("The desk opens at 14:30.", "The desk opens at 2:45 pm."),
    ("It opened on 4 June 2021.", "It opened on 4 July 2021."),
    ("Il a ouvert le 14 mars 2021.", "It opened on 2021-05-14."),
    ("2022年10月1日に開業した。", "It opened on 1 November 2022."),
]


@pytest.mark.parametrize(("one", "other"), [*UNITS, *PERIODS, *SIGNS, *CURRENCIES, *SCALES, *TIMES])
def test_neither_bears_out_the_other(one, other):
    assert missing_numbers(one, [other])
    assert missing_numbers(other, [one])
