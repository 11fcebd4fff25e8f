"""Code lists: few values, all of them seen often and early, and none that could be a name, an address or an id."""

import re

import numpy as np

from xarframe_expectations.learning.candidates import Candidate, Kind, Policy
from xarframe_expectations.learning.fields import ID_WORDS, Values, listed, literal

_MOST_CODES, _MOST_NUMBERS, _MOST_CAPITALISED, _LONGEST = 60, 12, 8, 30
_LEAST_UNITS, _MOST_NOVELTY = 15, 0.35
_GAP = 40  # a value so much rarer than every other is taken for an error
_CHANCE = 1e-3
# Short words cannot be told from names by their looks, so what a field is called may also keep its values out.
_PERSONAL_WORDS = {
    *ID_WORDS,
    *("name", "names", "surname", "firstname", "lastname", "username", "nickname", "given", "family", "nom", "nombre"),
    *("vorname", "nachname", "person", "user", "login", "author", "editor", "owner", "creator", "by", "who", "contact"),
    *("customer", "client", "patient", "employee", "staff", "clerk", "agent", "manager", "driver", "doctor", "nurse"),
    *("operator", "assignee", "reviewer", "approver", "cashier", "seller", "buyer", "sender", "recipient", "resource"),
    *("address", "street", "city", "town", "zip", "postcode", "postal", "email", "mail", "phone", "telephone", "host"),
    *("account", "iban", "password", "secret", "token"),
}
_PERSONAL_VALUE = re.compile(r".*(@|\d{4}|[^\W\d].*\d{3}|\d .*[^\W\d]{3}|[^\W\d]{3}.* \d|\d\.\d+\.\d).*")


def is_personal(values: Values) -> bool:
    return bool(values.path.words & _PERSONAL_WORDS)


def code_list(values: Values, policy: Policy) -> Candidate | None:
    if len(values.texts) > _MOST_CODES + policy.allowed(Kind.CODES, values.total) or values.is_like_a_date:
        return None
    if values.units < _LEAST_UNITS:
        return None
    order = np.argsort(-values.counts, kind="stable")
    counts = values.counts[order]
    rest = np.append(np.cumsum(counts[::-1])[::-1], 0)
    gaps = np.flatnonzero((counts[:-1] >= _GAP * counts[1:]) & (rest[1:-1] <= policy.allowed(Kind.CODES, values.total)))
    kept = order[
        : gaps[0] + 1
        if len(gaps) and (counts[gaps[0] + 1] <= 2 or (policy.is_audit and not values.is_number))
        else len(order)
    ]
    kept = order if not values.others("(?i)true|false") else kept
    texts = [values.texts[code].as_py() for code in kept.tolist()]
    if len(kept) > _MOST_CODES or not (policy.is_audit or _may_be_listed(values, texts)) or _grows(values, kept):
        return None
    spread = np.array([values.path.units(values.rows[values.codes == code]) for code in kept])
    if (novelty := float(np.exp(-spread / 2).sum())) > _MOST_NOVELTY:
        return None
    if values.is_number:
        numbers = np.unique(values.numbers[kept])
        is_count = len(numbers) >= 3 and (np.diff(numbers) == 1).mean() >= 0.7
        if (
            is_count
            or numbers.tolist() == [0]
            or len(numbers) > (_MOST_NUMBERS if values.is_integer else 5)
            or np.isnan(numbers).any()
        ):
            return None
        codes = [np.format_float_positional(number, trim="-") for number in numbers]
    else:
        codes = [literal(text) for text in sorted({*texts, "true", "false"} if {*texts} < {"true", "false"} else texts)]
    exceptions = values.total - int(values.counts[kept].sum())
    return Candidate(Kind.CODES, values.path, f". = {listed(codes)}", values.total, values.units, exceptions, novelty)


def _may_be_listed(values: Values, texts: list[str]) -> bool:
    if is_personal(values) or any(
        len(text) > _LONGEST or text.count(" ") > 1 + (len(texts) > 1) or not text.isprintable() for text in texts
    ):
        return False
    if values.is_number:
        return not any(re.search(r"^\d{4}", text) for text in texts)
    capitalised = [
        sum(word[0].isupper() for word in re.findall(r"[^\W\d]+", text) if not text.isupper()) for text in texts
    ]
    are_names = max(capitalised) > 1 or sum(capitalised) > _MOST_CAPITALISED
    are_names |= sum(text.isupper() and " " in text for text in texts) > len(texts) / 2
    stems = {re.sub(r"\d+$", "", text) for text in texts}
    are_numbered = len(texts) > 3 and len(stems) == 1
    return not (are_names or are_numbered or any(map(_PERSONAL_VALUE.fullmatch, texts)))


def _grows(values: Values, kept: np.ndarray) -> bool:
    """Whether a value first appears later than its frequency makes likely."""
    records = np.cumsum(np.diff(values.path.records[values.rows], prepend=-1) != 0) - 1
    for code in kept:
        own = records[values.codes == code]
        if (1 - own[0] / values.units) ** (np.count_nonzero(np.diff(own)) + 1) * len(kept) < _CHANCE:
            return True
    return False
