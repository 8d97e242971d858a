"""One amount, written in two ways. Each pair is tried in both directions."""

import pytest

from citations.numbers import missing_numbers

CLOCKS = [
    ("The desk opens at 2:30 pm.", "The desk opens at 14:30."),
    ("Boarding ends at 9 p.m. sharp.", "Boarding ends at 21:00 sharp."),
    ("The backup runs at 12 am.", "The backup runs at 00:00."),
    ("Lunch is served at 12:00.", "Lunch is served at noon."),
    ("It is open 9am-6pm.", "It is open 09:00–18:00."),
    ("Visits are from 2 to 4 pm.", "Visits are from 14:00 to 16:00."),
    ("The last tram leaves at 11.45pm.", "The last tram leaves at 23:45."),
    ("The shop shuts at 6 PM.", "Der Laden schließt um 18 Uhr."),
    ("The shop shuts at 6:30 pm.", "Le magasin ferme à 18h30."),
    ("The shop shuts at 8 pm.", "La tienda cierra a las 20:00 horas."),
    ("会议在下午3点开始。", "会议在15:00开始。"),
    ("受付は午後5時までです。", "受付は17時までです。"),
    ("오후 6시에 문을 닫습니다.", "18:00에 문을 닫습니다."),
    ("It starts at seven o'clock in the evening.", "It starts at 19:00."),
    ("The shift starts at 0800 hours.", "The shift starts at 8 am."),
]
DATES = [
    ("It opened on 2021-11-04.", "Es wurde am 4. November 2021 eröffnet."),
    ("It opened on 04/07/2021.", "Il a ouvert le 4 juillet 2021."),
    ("Abrió el 15 de enero de 2020.", "It opened on January 15, 2020."),
    ("Он открылся 9 мая 2019 года.", "It opened on 09.05.2019."),
    ("2022年10月1日に開業した。", "It opened on 1 October 2022."),
    ("2022년 12월 25일에 열렸다.", "It opened on Dec. 25th, 2022."),
    ("Otwarto go 3 września 2018 r.", "It opened on 2018-09-03."),
    ("Açılış 5 Şubat 2017 tarihinde yapıldı.", "It opened on 5/2/2017."),
    ("افتتح في ٥ مارس ٢٠٢٠.", "It opened on 2020-03-05."),
    ("二〇二三年六月十八日开业。", "It opened on June 18, 2023."),
    ("The lease ends in 06/2027.", "The lease ends in June 2027."),
    ("Khai trương ngày 2 tháng 9 năm 2020.", "It opened on September 2, 2020."),
]
SHARES = [
    ("Recall was 92.5%.", "Recall was 0.925."),
    ("Die Quote lag bei 40 %.", "Die Quote lag bei 0,4."),
    ("25% of the pupils walk.", "One in four of the pupils walk."),
    ("75% of the pupils walk.", "3 out of 4 pupils walk."),
    ("75% of the pupils walk.", "Three quarters of the pupils walk."),
    ("20% of the seats are free.", "1/5 of the seats are free."),
    ("The rate moved by 0.25%.", "The rate moved by 25 basis points."),
    ("Doluluk %70 oldu.", "Occupancy was 70 percent."),
    ("合格率为百分之八十。", "合格率为80%。"),
    ("The limit is 0.5‰.", "The limit is 0.05%."),
]
PAIRS_AND_LISTS = [
    ("The mass was 12.1 kg ± 0.3 kg.", "The mass was 12.1 ± 0.3 kg."),
    ("The yield was 71.2% +/- 1.8%.", "The yield was (71.2 ± 1.8)%."),
    ("The yield was 40% ± 3%.", "The yield was 40±3 %."),
    ("Take 5 mg to 10 mg.", "Take 5-10 mg."),
    ("The sizes are 36, 38, 40 and 42.", "Sizes: 36,38,40,42"),
    ("The bolts are 120, 240 or 360 mm long.", "Bolt lengths (mm): 120,240,360"),
    ("It listens on 8080 and 8443.", "ports=8080,8443"),
    ("The doses were 0.5, 1.5 and 2.5 mg.", "The doses were 0.5,1.5,2.5 mg."),
    ("The box is 30 cm by 40 cm.", "The box is 30x40 cm."),
]
POWERS = [
    ("It holds 3,200,000 cells.", "It holds 3.2 × 10^6 cells."),
    ("It holds 3.2 million cells.", "It holds 3.2×10⁶ cells."),
    ("The step was 0.0001.", "The step was 1e-4."),
    ("The step was 0.005.", "The step was $5 \\times 10^{-3}$."),
    ("It has a billion rows.", "It has 10<sup>9</sup> rows."),
    ("The gap is 0.001 m.", "The gap is 10⁻³ m."),
]
SCALES = [
    ("Es kostete 2,5 Milliarden Euro.", "Es kostete 2.500.000.000 Euro."),
    ("Es kostete 7 Mio. €.", "It cost €7 million."),
    ("Es kostete 3 Billionen Euro.", "It cost 3 trillion euros."),
    ("Il a coûté 1,3 milliard d'euros.", "Il a coûté 1 300 000 000 €."),
    ("Costó 4 mil millones de dólares.", "It cost $4 billion."),
    ("Tiene 35 mil habitantes.", "Tiene 35.000 habitantes."),
    ("Custou R$ 6 bilhões.", "Custou R$ 6.000.000.000."),
    ("Ha 80 mila abitanti.", "Ha 80.000 abitanti."),
    ("В городе 1,5 млн жителей.", "В городе 1 500 000 жителей."),
    ("Бюджет составил 20 миллиардов рублей.", "Бюджет составил 20 млрд руб."),
    ("Miasto ma 250 tys. mieszkańców.", "Miasto ma 250 000 mieszkańców."),
    ("Staden har 2 miljoner invånare.", "The city has 2,000,000 people."),
    ("Şehirde 3 milyon kişi yaşıyor.", "Şehirde 3.000.000 kişi yaşıyor."),
    ("Kota itu punya 9 juta penduduk.", "The city has 9 million people."),
    ("Thành phố có 8 triệu dân.", "The city has 8,000,000 people."),
    ("शहर में 12 लाख लोग हैं।", "The city has 1.2 million people."),
    ("It cost ₹3 crore.", "It cost Rs 3,00,00,000."),
    ("يبلغ عدد السكان 4 ملايين نسمة.", "The city has 4,000,000 people."),
    ("营收为3.5亿元。", "Revenue was 350 million yuan."),
    ("人口は1億2000万人です。", "The population is 120 million."),
    ("매출은 5조 원이다.", "Sales were 5 trillion won."),
    ("Die Stadt hat zwei Millionen Einwohner.", "Die Stadt hat 2.000.000 Einwohner."),
    ("Le délai est de trente jours.", "Le délai est de 30 jours."),
    ("El plazo es de quince días.", "El plazo es de 15 días."),
]
UNITS = [
    ("The parcel weighs 2 kg.", "The parcel weighs 2 kilograms."),
    ("The parcel weighs 1.5 kg.", "The parcel weighs 1,500 g."),
    ("Give 50 mcg.", "Give 50 µg."),
    ("The jug holds 750 ml.", "The jug holds 0.75 litres."),
    ("The walk takes 90 minutes.", "The walk takes 1 hour 30 minutes."),
    ("The term is 2 years.", "Die Laufzeit beträgt 24 Monate."),
    ("Bake it at 180 °C.", "Bake it at 356 degrees Fahrenheit."),
    ("Bake it at 180°C.", "Bake it at 180 degrees."),
    ("The limit is 50 km/h.", "The limit is 50 kilometres per hour."),
    ("The flat has 70 m².", "The flat has 70 square metres."),
    ("The plan costs $15 a month.", "The plan costs USD 15/mo."),
    ("The plan costs £15 per year.", "The annual price is 15 pounds."),
    ("The plan costs 15 euros.", "The plan costs €15 per month."),
    ("The fare is 40.", "The fare is 40 CHF."),
    ("The disk holds 2 TB.", "The disk holds 2 terabytes."),
    ("The disk holds 512 GB.", "The disk holds 512gb."),
    ("The cable is 5m long.", "The cable is 5 metres long."),
    ("It is a 30-day trial.", "The trial lasts 30 calendar days."),
    ("It has 50K users.", "It has 50,000 users."),
]
SIGNS = [
    ("Exports fell by 6%.", "The change in exports was −6%."),
    ("Exports rose by 6%.", "The change in exports was +6%."),
    ("It made a loss of $4 million.", "The result was -$4 million."),
    ("Keep it at minus 18 degrees.", "Keep it at -18 °C."),
    ("Keep it at 18 degrees below zero.", "Keep it at –18°C."),
    ("Der Umsatz sank um 4 %.", "Umsatz: -4 %"),
    ("Выручка снизилась на 4%.", "Выручка: −4%"),
    ("销量下降了7%。", "销量变化为-7%。"),
    ("Keep it between 2 °C and 8 °C.", "Keep it at 2-8 °C."),
    ("The set has 12 cups.", "Contents:\n- 12 cups\n- some plates"),
    ("The fee is 20 euros.", "Fee - 20 euros"),
    ("The margin was 3% lower.", "The margin moved by -3%."),
]


@pytest.mark.parametrize(
    ("one", "other"),
    [*CLOCKS, *DATES, *SHARES, *PAIRS_AND_LISTS, *POWERS, *SCALES, *UNITS, *SIGNS],
)
def test_each_spelling_bears_out_the_other(one, other):
    assert (missing_numbers(one, [other]), missing_numbers(other, [one])) == ((), ())


@pytest.mark.parametrize(
    "text", ["Only 5% of the 5 sites closed.", "It costs €twenty, or -€5.", "Es sind 2 % von 2."]
)
def test_a_short_text_with_a_repeated_or_spelled_amount_bears_itself_out(text):
    assert missing_numbers(f"So: {text.upper()}", [text]) == ()
