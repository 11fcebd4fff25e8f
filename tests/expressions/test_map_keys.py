import pytest

import xarframe
from tests.support.routes import values

YES, ONE = "map{true(): 'a'}", "map{1: 'a'}"


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        (f"count(({YES}(1), {ONE}(true()), {YES}?1, {ONE}?(true()), {YES} ! ?1, map:get({YES}, 1.0)))", "0"),
        (
            f"string-join(({YES}(true()), {ONE}(1.0), {ONE}?1, {YES}?(true()), {ONE} ! ?(1), map:get({ONE}, 1)))",
            "a" * 6,
        ),
        (f"count(for-each((1, true(), 1), {YES}))", "1"),
        ("map:contains(map{0: 1}, false())", "false"),
        (f"map:size(map:remove({YES}, 1)) || map:size(map:remove({YES}, true()))", "10"),
        (f"array:size(map:find(({YES}, [{ONE}]), 1))", "1"),
        (f"map:put({ONE}, 1, 'b')?1 || ['c', 'd']?2", "bd"),
    ],
)
def test_a_boolean_is_not_the_key_of_a_number(write, expression, expected):
    assert values(write("a.xml", "<r/>"), "/r", expression) == [[expected]]


@pytest.mark.parametrize("expression", [f"map:put({YES}, 1, 'b')", f"map:merge(({ONE}, {YES}))"])
def test_a_map_with_both_is_refused(write, expression):
    with pytest.raises(xarframe.XarframeError, match=r"both true\(\) and 1"):
        values(write("a.xml", "<r/>"), "/r", f"map:size({expression})")
