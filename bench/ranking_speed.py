"""PageRank beside networkx, and the time of a query under each model, on the JDK's API documentation.

search.py has BM25 beside tantivy.
"""

import random
import re
import sys
import time
from pathlib import Path

import networkx

from harness import JDK_SITE, measure, median_run, need, report, script, value, wiq, work

ROUNDS = 5
QUERIES = 1000


def pagerank(index: Path) -> None:
    graph = networkx.DiGraph()
    graph.add_nodes_from(value(index, "docs | get id"))
    links = value(index, "links | select from to")
    graph.add_edges_from((link["from"], link["to"]) for link in links if link["to"] in graph)

    def networkx_seconds() -> float:
        start = time.process_time()
        networkx.pagerank(graph)
        return time.process_time() - start

    exact = networkx.pagerank(graph, tol=1e-15, max_iter=1000)
    ours = {row["id"]: row["score"] for row in value(index, "pagerank")}
    difference = max(abs(ours[page] - score) for page, score in exact.items())
    if difference > 1e-8:
        sys.exit(f"PageRank differs from networkx's by {difference}")
    theirs = sorted(networkx_seconds() for _ in range(ROUNDS))[ROUNDS // 2]
    # The default is stored, so another damping makes the process iterate.
    afresh = median_run(ROUNDS, lambda: script(index, "pagerank damping=0.8500001 | top 1")).cpu
    report(
        f"PageRank of {len(graph):,} pages and {graph.number_of_edges():,} links",
        [
            "wiq, whole process, CPU s",
            "networkx, graph in memory, CPU s",
            "times faster",
            "largest difference",
        ],
        [[afresh, theirs, theirs / afresh, difference]],
    )


def queries(index: Path, folder: Path) -> None:
    """The queries are runs of words from the pages, so common words are as common as they are there."""
    seeded = random.Random(6)
    pages = [re.findall(r"\w+", text) for text in value(index, "docs | get text")]
    files = []
    for length in [1, 3, 8]:
        chosen = seeded.choices([page for page in pages if len(page) > length], k=QUERIES)
        runs = [page[seeded.randrange(len(page) - length) :][:length] for page in chosen]
        files.append(folder / f"{length}.txt")
        files[-1].write_text("".join(" ".join(run) + "\n" for run in runs))

    first, later = (script(index, 'rank "read a text file" | top 10').cpu for _ in range(2))
    rows = []
    for model in ["best", "bm25", "cosine", "lm"]:
        command = [str(wiq()), "--quiet", "-i", str(index), "--queries", f"rank {model}"]
        rows.append([model, *(1000 * measure(command, stdin=file).cpu / QUERIES for file in files)])
    report("Top 10 through --queries, CPU ms a query", ["model", "1 word", "3 words", "8 words"], rows)
    report("One `best` query as a process, CPU s", ["first, indexing the labels", "later"], [[first, later]])


def main() -> None:
    folder = work("ranking-speed")
    script(folder / "index", f"load '{need(JDK_SITE, 'openjdk-17-doc')}/**/*.html'")
    pagerank(folder / "index")
    queries(folder / "index", folder)


if __name__ == "__main__":
    main()
