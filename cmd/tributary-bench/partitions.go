package main

import (
	"context"
	"flag"
	"fmt"

	"github.com/tributarydb/tributary/cmd/tributary-bench/lab"
)

func definePartitions(flags *flag.FlagSet) func(context.Context, *lab.Lab) error {
	count := lab.CountFlag(flags, "partitions", 2000, "how many")
	return func(ctx context.Context, l *lab.Lab) error {
		peers, err := l.StartRivals(ctx)
		if err != nil {
			return err
		}
		create := []string{"SET synchronous_commit = off", "CREATE TABLE event (day int, id bigint, note text) PARTITION BY RANGE (day)"}
		var dropSome []string
		for n := range *count {
			create = append(create, fmt.Sprintf("CREATE TABLE event%d PARTITION OF event FOR VALUES FROM (%[1]d) TO (%d)", n, n+1))
			if n%10 == 0 {
				dropSome = append(dropSome, fmt.Sprintf("DROP TABLE event%d", n))
			}
		}
		const check = "SELECT count(*) FROM pg_class WHERE relname LIKE 'event%'"
		for _, step := range []struct {
			name       string
			statements []string
		}{
			{"create them, one at a time", create},
			{"CREATE INDEX", []string{"CREATE INDEX ON event (id)"}},
			{"drop a tenth, one at a time", dropSome},
			{"DROP TABLE", []string{"DROP TABLE event"}},
		} {
			if err := l.TimeOnce(ctx, step.name, peers, lab.Running(ctx, step.statements...), check); err != nil {
				return err
			}
		}
		return l.RecordFootprint(peers[0], "", lab.ResidentPeak)
	}
}
