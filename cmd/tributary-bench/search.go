package main

import (
	"context"
	"flag"
	"fmt"
	"strings"

	"github.com/tributarydb/tributary/cmd/tributary-bench/lab"
)

// Each row has eight words of a vocabulary of 20,000, in which some are far more common than others.
// They come from a hash, so that both servers have the same rows.
const (
	documentTable = `CREATE TABLE document (id int, attributes jsonb, name text, body text,
		lexemes tsvector GENERATED ALWAYS AS (to_tsvector('english', body)) STORED)`
	documentRows = `INSERT INTO document (id, attributes, name, body)
		SELECT n, jsonb_build_object('customer', n %% 10007, 'kind', 'kind' || n %% 20, 'tags', jsonb_build_array('t' || n %% 101, 't' || n %% 997)),
			substr(md5(n::text), 1, 16), 'The ' || concat_ws(' ', %s)
		FROM generate_series(1, %d) n`
)

func documentWords() string {
	words := make([]string, 8)
	for i := range words {
		words[i] = fmt.Sprintf("'word' || (hashint4(n * 16 + %d) & 65535) %% (1 + (hashint4(n * 16 + %d) & 65535) %% 20000)", i, 8+i)
	}
	return strings.Join(words, ", ")
}

var documentIndexes = []struct{ name, key string }{
	{"by_attributes", "attributes"},
	{"by_body", "to_tsvector('english', body)"},
	{"by_lexemes", "lexemes"},
	{"by_name", "name gin_trgm_ops"},
}

var documentSearches = []struct{ name, index, condition string }{
	{"jsonb, one key", "by_attributes", `attributes @> '{"customer": 4242}'`},
	{"jsonb, two common values", "by_attributes", `attributes @> '{"kind": "kind7", "tags": ["t500"]}'`},
	{"expression, one word", "by_body", "to_tsvector('english', body) @@ to_tsquery('english', 'word9000')"},
	{"expression, two common words", "by_body", "to_tsvector('english', body) @@ to_tsquery('english', 'word1 & word2')"},
	{"expression, a phrase", "by_body", "to_tsvector('english', body) @@ phraseto_tsquery('english', 'word1 word2')"},
	{"tsvector, one word", "by_lexemes", "lexemes @@ to_tsquery('english', 'word9000')"},
	{"tsvector, two common words", "by_lexemes", "lexemes @@ to_tsquery('english', 'word1 & word2')"},
	{"tsvector, a prefix", "by_lexemes", "lexemes @@ to_tsquery('english', 'word1234:*')"},
	{"LIKE, 4 characters", "by_name", "name LIKE '%c0de%'"},
	{"LIKE, 7 characters", "by_name", "name LIKE '%a4238a0%'"},
}

func defineSearch(flags *flag.FlagSet) func(context.Context, *lab.Lab) error {
	rows := lab.CountFlag(flags, "rows", 1_000_000, "rows in the table")
	runs := lab.CountFlag(flags, "runs", 101, "runs of each search")
	return func(ctx context.Context, l *lab.Lab) error {
		peers, err := l.StartRivals(ctx, "shared_buffers=2GB")
		if err != nil {
			return err
		}
		const check = "SELECT count(*), sum(length(body)) FROM document"
		load := lab.Running(ctx, "CREATE EXTENSION pg_trgm", documentTable, fmt.Sprintf(documentRows, documentWords(), *rows), "VACUUM ANALYZE document")
		if err := l.TimeOnce(ctx, "load", peers, load, check); err != nil {
			return err
		}
		for _, ix := range documentIndexes {
			create := lab.Running(ctx, fmt.Sprintf("CREATE INDEX %s ON document USING gin (%s)", ix.name, ix.key))
			if err := l.TimeOnce(ctx, "build "+ix.name, peers, create, check); err != nil {
				return err
			}
		}
		for _, search := range documentSearches {
			sql := "SELECT count(*), sum(id) FROM document WHERE " + search.condition
			if err := requireIndex(ctx, peers, sql, search.index); err != nil {
				return err
			} else if err := l.Race(ctx, search.name, sql, *runs, peers); err != nil {
				return err
			}
		}
		return nil
	}
}

func requireIndex(ctx context.Context, peers []*lab.Peer, sql, index string) error {
	for _, p := range peers {
		if plan, _, err := p.Query(ctx, "EXPLAIN "+sql); err != nil {
			return err
		} else if !strings.Contains(plan, " "+index+" ") {
			return fmt.Errorf("%s does not use %s for %s:\n%s", p.System, index, sql, plan)
		}
	}
	return nil
}
