"""Every benchmark, with what it is held against and what it should reach."""

from typing import NamedTuple


class Goal(NamedTuple):
    """`function` yields the rows, and its docstring is the method.

    The figure is the speed-up, of which `each` row and the geometric `mean` must have at least so much. With
    `is_cost` it is how many times as long xarframe takes, and `each` is the most.
    """

    function: str
    work: str
    peer: str
    each: float | None = None
    mean: float | None = None
    is_cost: bool = False


GOALS = [
    Goal("whole_process.against_iterparse", "XML file to rules", "iterparse and pyfim", 2.5),
    Goal("whole_process.against_xml2arrow", "XML file to rules", "xml2arrow and pyfim", 1.2),
    Goal("whole_process.few_values_against_iterparse", "Few values in a large file", "iterparse and pyfim", 2.5),
    Goal("whole_process.few_values_against_xml2arrow", "Few values in a large file", "xml2arrow and pyfim", 1.2),
    Goal("whole_process.against_saxon", "Rules over a join, from the file", "Saxon and pyfim", 5),
    Goal("queries.against_saxon", "Loops, lookups and aggregates", "Saxon", 2),
    Goal("whole_process.small_specs", "A small spec", "importing scikit-learn's tree", 1),
    Goal("reading.many_nodes", "Reading", "iterparse", 2.5),
    Goal("reading.small_files", "Reading small files", "iterparse", 2.5),
    Goal("reading.long_text", "Reading long text", "iterparse", 2),
    Goal("itemsets.frequent", "Frequent itemsets", "pyfim", 3, 6),
    Goal("itemsets.closed", "Closed itemsets", "pyfim", 2),
    Goal("itemsets.maximal", "Maximal itemsets", "pyfim", 2),
    Goal("itemsets.rules", "Rules with one consequent", "pyfim", 3),
    Goal("all_rules.against_rusket", "All rules", "rusket", mean=10),
    Goal("all_rules.against_mlxtend", "All rules", "mlxtend", mean=10),
    Goal("top_rules.top_100", "The top 100 rules", "pyfim, given the support", 1),
    Goal("tku.top_k", "Top-k utility", "SPMF's THUI", 5, 12),
    Goal("tku.hard_case", "Top-k utility, the hard case", "SPMF's THUI"),
    Goal("sequences.frequent", "Frequent sequences", "effspm", 3),
    Goal("sequences.closed", "Closed sequences", "SPMF's BIDE+", 5),
    Goal("sequences.rules_of_a_log", "Rules of order, from the file", "pm4py", 5),
    Goal("constrainarm.each_item", "Rules around each item", "plain Python"),
    Goal("id3.full_trees", "A decision tree", "scikit-learn", 3),
    Goal("id3.pruned_trees", "A tree with thresholds, in ten folds", "scikit-learn", mean=3),
    Goal("subgroups.best_on_adult", "Subgroups for a mean", "pysubdisc", 10),
    Goal("applying.against_schematron", "check", "lxml's Schematron", 10),
    Goal("contracts.learn_against_trang", "learn", "trang", 2),
    Goal("contracts.check_against_validation", "check with a contract", "lxml's streaming validation", 1),
    Goal("contracts.check_against_schematron", "check with a contract", "lxml's Schematron", 10),
    Goal("writing.text_files", "Rules to CSV and JSON", "pandas", 2),
    Goal("writing.parquet", "Rules to Parquet", "pandas", 1),
    Goal("reading.expressions", "Functions, comparisons and utilities", "plain paths", 1.5, is_cost=True),
    Goal("queries.against_plain_paths", "Loops, lookups and aggregates", "plain paths", 2, is_cost=True),
    Goal("queries.tenfold", "Loops, lookups and aggregates on ten times the input", "a tenth", 12, is_cost=True),
    Goal("applying.against_reading", "check and predict", "reading", 1.5, is_cost=True),
    Goal("applying.on_noise", "check and predict, with millions of rows", "reading", is_cost=True),
    Goal("subtrees.against_all_fields", "Frequent subtrees", "reading all fields", 5, is_cost=True),
    Goal("subtrees.against_one_field", "Frequent subtrees", "reading one field", is_cost=True),
    Goal("profiling.against_iterparse", "profile", "an iterparse pass", 0.5, is_cost=True),
    Goal("profiling.against_its_spec", "mine with no spec", "the spec that it drafts", 1.5, is_cost=True),
    Goal("profiling.tenfold", "profile on ten times the input", "the smaller input", 12, is_cost=True),
    Goal("contracts.tenfold", "A contract on ten times the input", "the smaller input", 12, is_cost=True),
    Goal("scaling.tenfold", "Ten times the input", "the smaller input", 12, is_cost=True),
    Goal("cluster.beyond_memory", "Eight times the input, on a cluster", "the smaller input", is_cost=True),
    Goal("joins.many_to_many", "A many-to-many join", "a one-to-one join", is_cost=True),
    Goal("whole_process.first_runs", "The first run", "a later run", is_cost=True),
]
