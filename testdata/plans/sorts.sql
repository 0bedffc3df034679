-- ours
CREATE TABLE visits (id int, person int, day int, page text);
----
CREATE TABLE

-- ours
CREATE TABLE people (id int, name text);
----
CREATE TABLE

-- ours
INSERT INTO visits SELECT g, g % 50, g % 365, 'p' || g FROM generate_series(1, 2000) g;
----
INSERT 0 2000

-- ours
INSERT INTO people SELECT g, 'n' || g FROM generate_series(0, 49) g;
----
INSERT 0 50

-- ours
SET min_parallel_table_scan_size = 0;
----
SET

-- ours
-- push_sort_cutoffs takes the leading keys that the scan has.
EXPLAIN (COSTS OFF) SELECT * FROM visits JOIN people ON people.id = person ORDER BY day DESC, name, page LIMIT 5;
----
QUERY PLAN:text
Limit
  ->  Sort
        Sort Key: visits.day DESC, people.name, visits.page
        Sort Bound: '5'::bigint
        ->  Hash Join
              Hash Cond: (people.id = visits.person)
              ->  Seq Scan on visits
                    Join Key Filters: visits.person
                    Sort Cutoff: visits.day DESC
              ->  Seq Scan on people

-- ours
-- A key that can fail stays above a join.
EXPLAIN (COSTS OFF) SELECT page FROM visits JOIN people ON people.id = person ORDER BY 1000 / day LIMIT 5;
----
QUERY PLAN:text
Limit
  ->  Sort
        Sort Key: (1000 / visits.day)
        Sort Bound: '5'::bigint
        ->  Hash Join
              Hash Cond: (people.id = visits.person)
              ->  Seq Scan on visits
                    Join Key Filters: visits.person
              ->  Seq Scan on people

-- ours
-- bound_groups
EXPLAIN (COSTS OFF) SELECT * FROM (SELECT page, rank() OVER (PARTITION BY person ORDER BY day) FROM visits) q WHERE rank < 4;
----
QUERY PLAN:text
Result
  Filter: (rank() < 4)
  ->  WindowAgg
        ->  Sort
              Sort Key: person, day
              Bound per Group: 3
              ->  Seq Scan on visits

-- ours
-- lead reads later rows.
EXPLAIN (COSTS OFF) SELECT * FROM (SELECT lead(page) OVER w, rank() OVER w FROM visits WINDOW w AS (PARTITION BY person ORDER BY day)) q WHERE rank < 4;
----
QUERY PLAN:text
Result
  Filter: (rank() < 4)
  ->  WindowAgg
        ->  Sort
              Sort Key: person, day
              ->  Seq Scan on visits

-- ours
SET max_parallel_workers_per_gather = 2;
----
SET

-- ours
-- Workers take whole partitions, and whole groups of a DISTINCT ON.
EXPLAIN (COSTS OFF) SELECT rank() OVER (PARTITION BY person ORDER BY day) FROM visits;
----
QUERY PLAN:text
Gather
  Workers Planned: 2
  ->  WindowAgg
        ->  Parallel Sort
              Sort Key: person, day
              ->  Parallel Seq Scan on visits

-- ours
EXPLAIN (COSTS OFF) SELECT DISTINCT ON (person) page FROM visits ORDER BY person, day DESC;
----
QUERY PLAN:text
Gather Merge
  Workers Planned: 2
  ->  Sort
        Sort Key: person
        ->  Unique
              ->  Parallel Sort
                    Sort Key: person, day DESC
                    Bound per Group: 1
                    ->  Parallel Seq Scan on visits

-- ours
-- Here the window's sort is the query's too.
EXPLAIN (COSTS OFF) SELECT rank() OVER (PARTITION BY person ORDER BY day) FROM visits ORDER BY person, day;
----
QUERY PLAN:text
WindowAgg
  ->  Gather Merge
        Workers Planned: 2
        ->  Sort
              Sort Key: person, day
              ->  Parallel Seq Scan on visits
