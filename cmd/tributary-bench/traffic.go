package main

import (
	"cmp"
	"context"
	"encoding/binary"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
)

// meter counts the answers and the rows that servers send.
type meter struct{ answers, rows atomic.Int64 }

// tap follows the messages of one connection.
type tap struct {
	*meter
	unread []byte
}

// newTap may be called on nil.
func (m *meter) newTap() io.Writer {
	if m == nil {
		return io.Discard
	}
	return &tap{meter: m}
}

func (t *tap) Write(data []byte) (int, error) {
	const header = 5
	for t.unread = append(t.unread, data...); len(t.unread) >= header && int(binary.BigEndian.Uint32(t.unread[1:])) < len(t.unread); {
		switch t.unread[0] {
		case 'Z':
			t.answers.Add(1)
		case 'D':
			t.rows.Add(1)
		}
		t.unread = t.unread[1+binary.BigEndian.Uint32(t.unread[1:]):]
	}
	return len(data), nil
}

var labelledStatement = regexp.MustCompile(`(?m)^-- (\w+): (single|cross)-tenant\n(.*)$`)

// defineTraffic runs each statement as a transaction of its own, so the counts include its commit. It first runs it in one
// that is rolled back, to fill the caches.
func defineTraffic(flags *flag.FlagSet) func(context.Context, *lab) error {
	dir := flags.String("dir", "", "the `folder` with schema.sql, data.sql, distribute.sql and queries.sql, in which each statement\n"+
		"is one line after a line such as \"-- name: single-tenant\" or \"-- name: cross-tenant\"")
	servers := countFlag(flags, "servers", 3, "shard servers")
	return func(ctx context.Context, l *lab) error {
		var scripts []string
		for _, name := range []string{"schema", "data", "distribute", "queries"} {
			text, err := os.ReadFile(filepath.Join(*dir, name+".sql"))
			if err != nil {
				return fmt.Errorf("--dir must name an application's folder: %w", err)
			}
			scripts = append(scripts, string(text))
		}
		l.link.meter = &meter{}
		peers, err := l.startRivals(ctx)
		if err != nil {
			return err
		}
		if _, err := l.addShardServers(ctx, peers[0], *servers, shardSettings); err != nil {
			return err
		} else if err := cmp.Or(peers[0].exec(ctx, scripts[0], scripts[1], scripts[2], "ANALYZE"), peers[1].exec(ctx, scripts[:2]...)); err != nil {
			return err
		}
		met, all := map[string]float64{}, map[string]float64{}
		for _, match := range labelledStatement.FindAllStringSubmatch(scripts[3], -1) {
			name, kind := match[1], match[2]
			trips, rows, answer, err := l.count(ctx, peers, match[3])
			if err != nil {
				return err
			}
			const fewRows, gain = 5000, 10
			if all[kind]++; kind == "single" && trips <= 1 && rows <= max(1, answer) || kind == "cross" && rows <= max(fewRows, gain*answer) {
				met[kind]++
			} else {
				l.report.add(name+": round trips", times, tributary, float64(trips))
				l.report.add(name+": rows", times, tributary, float64(rows))
			}
		}
		l.report.add("one tenant: one round trip, and only the answer", percent, tributary, 100*met["single"]/all["single"])
		l.report.add("across tenants: 10 times the answer, or 5,000 rows", percent, tributary, 100*met["cross"]/all["cross"])
		return nil
	}
}

// count runs a statement on both peers, and returns what it has cost the first.
func (l *lab) count(ctx context.Context, peers []*peer, sql string) (trips, rows, answer int64, err error) {
	if err := inTurn(1, peers, func(p *peer) error { return p.exec(ctx, "BEGIN", sql, "ROLLBACK") }); err != nil {
		return 0, 0, 0, err
	}
	want, _, err := peers[1].query(ctx, sql)
	if err != nil {
		return 0, 0, 0, err
	}
	m := l.link.meter
	m.answers.Store(0)
	m.rows.Store(0)
	got, _, err := peers[0].query(ctx, sql)
	if err == nil && got != want {
		err = fmt.Errorf("%s: %s answered %.200q, not %.200q", sql, tributary, got, want)
	}
	return m.answers.Load(), m.rows.Load(), int64(strings.Count(got, "\n") + 1), err
}
