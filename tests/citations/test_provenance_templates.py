import pytest

from citations.formats import parse_record
from citations.gates import check_answer
from citations.provenance import sighting
from tests.citations.faults import cases
from tests.citations.templates import TEMPLATES
from tests.needs import public_rows

ENGLISH = {
    "Refunds are handled by the café's front desk, open from 9 until 5. A buyer who isn't "
    'satisfied may return "well-kept" goods within 30 days & get <all> of the price back. '
    "Gift cards [2] and 3 kinds of sale items are left out.": (
        'may return "well-kept" goods within 30 days'
    ),
    "Parcels leave the warehouse in Malmö every weekday at noon.\nDelivery takes 2–4 days — "
    "longer in winter — and costs €4.50 for orders under 1,200 grams. Tracking numbers "
    "arrive by e-mail once a carrier scans the parcel": "costs €4.50 for orders under 1,200",
    "1. Every kettle has a two-year warranty against faults in the making. 2. The warranty "
    "doesn’t cover limescale, drops or repairs by third parties. 3. Claims need the receipt "
    "and the serial number from the base.": "The warranty doesn’t cover limescale",
}
CHINESE = {
    "本店的退款事宜由前台统一办理，营业时间为每天上午九点至下午五点，节假日照常营业，请顾客留意。"
    "顾客可在收到商品后30天内申请全额退款，礼品卡和特价商品不在此列，详情可以向店员咨询，"
    "也可以查阅门口张贴的告示。": "收到商品后30天内申请全额退款",
    "包裹每个工作日中午从仓库发出，由合作的快递公司负责运送，偏远地区可能需要更长的时间才能送达。"
    "普通订单的运费为每公斤十二元，承运人扫描包裹之后，系统会通过电子邮件发送单号，"
    "方便买家随时查询进度。": "订单的运费为每公斤十二元",
}


def provenance(case):
    return check_answer(parse_record(case.record))[0].provenance


def every_case(template, corpus, stem):
    for cited, quote in enumerate(corpus.values()):
        yield from ((cited, case) for case in cases(template, list(corpus), cited, quote, stem))


@pytest.mark.parametrize("template", TEMPLATES)
@pytest.mark.parametrize(
    ("corpus", "stem"),
    [(ENGLISH, "kb-"), (ENGLISH, ""), (CHINESE, "")],
    ids=["ids", "numbers", "cjk"],
)
def test_each_planted_fault_gets_its_reason(template, corpus, stem):
    wrong = [
        (cited, case.name, found.reason)
        for cited, case in every_case(template, corpus, stem)
        if (found := provenance(case)).reason != case.reason
    ]
    assert wrong == []


@pytest.mark.parametrize("template", ["brackets", "named", "xml", "markdown", "doubly_escaped"])
def test_shortcuts_agree_with_the_full_layout(template, monkeypatch):
    planted = [case for _, case in every_case(template, ENGLISH, "kb-")]
    quick = list(map(provenance, planted))
    monkeypatch.setattr(sighting, "plain_run", lambda *_: None)
    assert list(map(provenance, planted)) == quick


def test_every_public_case_gets_its_expected_reason():
    expected = {
        row["request_id"]: row["reason"] or "" for row in public_rows("provenance/expected.jsonl")
    }
    answers = map(parse_record, public_rows("provenance/answers.jsonl"))
    assert {a.request_id: check_answer(a)[0].provenance.reason for a in answers} == expected
