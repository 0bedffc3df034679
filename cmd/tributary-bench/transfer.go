package main

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"log"
	"time"

	"github.com/tributarydb/tributary/cmd/tributary-bench/lab"
	"github.com/tributarydb/tributary/cmd/tributary-bench/report"
)

func defineTransfer(flags *flag.FlagSet) func(context.Context, *lab.Lab) error {
	rows := lab.CountFlag(flags, "rows", 5_000_000, "rows to load; a fifth as many wide ones are read")
	runs := lab.CountFlag(flags, "runs", 3, "timed runs of each kind")
	return func(ctx context.Context, l *lab.Lab) error {
		peers, err := l.StartRivals(ctx)
		if err != nil {
			return err
		}
		var data []byte
		for id := 1; id <= *rows; id++ {
			data = fmt.Appendf(data, "%d,%d,%d.%02d,2024-%02d-%02d,customer %x\n",
				id, id*7919%100000, id%1000, id%97, 1+id%12, 1+id%28, uint32(id)*2654435761)
		}
		for _, load := range [][2]string{{"COPY", ""}, {"COPY with a primary key", "PRIMARY KEY"}} {
			if err := timeLoads(l, ctx, load[0], load[1], data, *runs, peers); err != nil {
				return err
			}
		}
		log.Print("timing wide rows")
		if err := lab.InTurn(1, peers, func(p *lab.Peer) error {
			return p.Exec(ctx, fmt.Sprintf(`CREATE TABLE wide AS SELECT *, id * 3 AS big, id %% 2 = 0 AS flag, id / 8::float8 AS ratio,
				day + interval '1 second' * amount::int AS at, md5(name) AS token, repeat(name, 5) AS note FROM sales WHERE id <= %d`, *rows/5), "VACUUM ANALYZE wide", "CHECKPOINT")
		}); err != nil {
			return err
		}
		return raceDigests(l, ctx, "wide rows to the client", "SELECT * FROM wide", *runs, peers)
	}
}

// timeLoads leaves each peer with the table sales. Each load starts once the last has been written out.
func timeLoads(l *lab.Lab, ctx context.Context, name, key string, data []byte, runs int, peers []*lab.Peer) error {
	var want string
	return lab.InTurn(runs, peers, func(p *lab.Peer) error {
		log.Printf("timing %s: %s", name, p.System)
		err := p.Exec(ctx, "DROP TABLE IF EXISTS sales",
			"CREATE TABLE sales (id bigint "+key+", item int, amount numeric(10, 2), day date, name text)", "CHECKPOINT")
		start := time.Now()
		if err == nil {
			_, err = p.Conn.CopyFrom(ctx, bytes.NewReader(data), "COPY sales FROM STDIN (FORMAT csv)")
		}
		l.Report.Add(name, report.Milliseconds, p.System, time.Since(start).Seconds()*1000)
		if err != nil {
			return err
		}
		got, _, err := p.Query(ctx, "CHECKPOINT; SELECT count(*), sum(id), sum(item), sum(amount), max(day), sum(length(name)) FROM sales")
		if want == "" {
			want = got
		} else if err == nil && got != want {
			err = fmt.Errorf("%s loaded %s, not %s", p.System, got, want)
		}
		return err
	})
}
