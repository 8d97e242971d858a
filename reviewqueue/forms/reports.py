from django import forms


class SubscriptionForm(forms.Form):
    address = forms.EmailField(label="Your mail address", max_length=254)
