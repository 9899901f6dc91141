from hypothesis import given, settings
from hypothesis import strategies as st

from tests.detect.jumbles import PROFILE_LINES, ROWS, check_profile, check_screen


@settings(deadline=None, max_examples=200)
@given(st.lists(st.sampled_from(ROWS), max_size=20), st.integers(1, 120))
def test_any_screen_is_read_and_no_answer_passes_for_a_dialog(rows, cols):
    check_screen(rows, cols)


@settings(deadline=None, max_examples=60)
@given(st.lists(st.sampled_from(PROFILE_LINES), max_size=4))
def test_any_profile_is_refused_or_works(tmp_path_factory, lines):
    check_profile(lines, tmp_path_factory.mktemp("profiles"))
