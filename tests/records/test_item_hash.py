import hashlib

from simplebench.records.items import AnswerItem

OSLO = {"prompt": "Hovedstad i Norge, på norsk?", "expected": "Oslo", "match": "text"}


def test_the_hash_is_of_the_canonical_json():
    canonical = (
        '{"expected":"Oslo","kind":"answer","match":"text","prompt":"Hovedstad i Norge, på norsk?"}'
    )
    assert AnswerItem(**OSLO).content_hash() == hashlib.sha256(canonical.encode()).hexdigest()


def test_id_metadata_and_spelled_out_defaults_leave_the_hash_alone():
    labelled = AnswerItem(**OSLO, id="q1", metadata={"topic": "geo"}, choices=[], system=None)
    assert labelled.content_hash() == AnswerItem(**OSLO).content_hash()


def test_another_answer_is_another_item():
    other = AnswerItem(**OSLO | {"expected": "Bergen"})
    assert other.content_hash() != AnswerItem(**OSLO).content_hash()
