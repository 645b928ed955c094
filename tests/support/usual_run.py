"""The cases that `make test` leaves to `make faults`, to stay short. Every test keeps some."""

import zlib
from collections import defaultdict

from support.servers import KINDS

ON_EVERY_SERVER = (
    "tests/store/backends/",
    "tests/store/migrations/",
    "tests/compatibility/",
    "tests/query/scope/test_values_model.py",
)
"""At the other files, the servers take turns."""
EVERY_THIRD_CASE = {
    "test_check.py::test_check_names_each_kind_of_damage",
    "test_declarations.py::test_an_example_gives_its_columns_and_the_explorer_the_same_rows",
    "test_defanging.py::test_commands_take_the_flag",
    "test_input_files.py::test_the_answer_is_that_after_a_load",
    "test_jobs.py::test_a_value_is_taken_as_typed",
    "test_links.py::test_a_bar_leads_to_a_page_with_its_count",
    "test_links.py::test_each_bar_can_be_left_out",
    "test_links.py::test_the_command_lists_what_the_page_does",
    "test_pages.py::test_dead_ends_explain_themselves",
    "test_pages.py::test_each_bar_leads_to_as_much_as_it_counts",
    "test_pages.py::test_paging_shows_each_row_once_both_ways",
    "test_parquet_store.py::test_questions_get_the_embedded_stores_answers",
    "test_rank.py::test_each_figure_opens_as_many_rows",
    "test_records.py::test_a_period_leads_to_the_hits_that_it_counts",
    "test_records.py::test_each_download_is_what_its_command_writes",
    "test_report.py::test_a_report_names_only_the_sources_that_were_selected_by_name",
    "test_report.py::test_one_client_reads_nothing_of_another",
    "test_session_contract.py::test_long_results_come_in_parts_and_can_be_abandoned",
    "test_spark_answers.py::test_bad_sql_gets_one_sentence",
    "test_spark_answers.py::test_count",
    "test_spark_answers.py::test_export",
    "test_spark_answers.py::test_top",
    "test_spark_load.py::test_killing_an_executor_changes_nothing",
    "test_stores.py::test_every_page_on_the_other_databases",
    "test_typed.py::test_a_search_that_finds_nothing_offers_any_case",
    "test_typed.py::test_the_form_leads_to_one_plain_address",
}


def left_out(items):
    by_test = defaultdict(list)
    for item in items:
        by_test[item.nodeid.partition("[")[0]].append(item)
    return {item for name, cases in by_test.items() for item in {*cases} - {*_kept(name, cases)}}


def _kept(name, cases):
    if name.rpartition("/")[2] in EVERY_THIRD_CASE:
        return cases[::3]
    if name.startswith(ON_EVERY_SERVER) or not {*KINDS} <= {*map(_server_of, cases)}:
        return cases
    turn = KINDS[zlib.crc32(name.partition("::")[0].encode()) % len(KINDS)]
    return [case for case in cases if _server_of(case) in (None, turn)]


def _server_of(case):
    values = case.callspec.params.values() if hasattr(case, "callspec") else ()
    return next((value for value in values if isinstance(value, str) and value in KINDS), None)
