"""What a person would write without urlyard: `by_hand.py duckdb|clickhouse LIST DATABASE`.

Both split and deduplicate raw text. Neither normalises, rejects, numbers or counts hits.
"""

import sys


def with_duckdb(urls: str, database: str) -> None:
    import duckdb

    with duckdb.connect(database) as connection:
        connection.execute("SET enable_progress_bar = false")
        connection.execute(
            r"""
            CREATE TABLE url AS
            SELECT unnest(regexp_extract(line,
                '^([a-z]+)://([^/?#]*)([^?#]*)(?:\?([^#]*))?(?:#(.*))?$',
                ['scheme', 'host', 'path', 'query', 'fragment']))
            FROM (SELECT DISTINCT line FROM read_csv(?, columns = {line: 'VARCHAR'}, header = false,
                                                     delim = '\t', quote = '', auto_detect = false))
            """,
            [urls],
        )


def with_clickhouse(urls: str, database: str) -> None:
    from chdb.session import Session

    with Session(database) as session:
        session.query(f"""
            CREATE TABLE url ENGINE = ReplacingMergeTree
            ORDER BY (host, path, query, fragment, scheme)
            AS SELECT protocol(line) AS scheme, netloc(line) AS host, path(line) AS path,
                      queryString(line) AS query, fragment(line) AS fragment
            FROM file('{urls}', LineAsString)
        """)
        session.query("OPTIMIZE TABLE url FINAL")


if __name__ == "__main__":
    {"duckdb": with_duckdb, "clickhouse": with_clickhouse}[sys.argv[1]](*sys.argv[2:])
