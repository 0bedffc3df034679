package main

import (
	"bytes"
	"context"
	"flag"
	"fmt"

	"github.com/tributarydb/tributary/cmd/tributary-bench/lab"
)

const sumOfAccounts = "SELECT count(*), sum(balance), sum(length(note)) FROM account"

func accountTable(rows int) []string {
	return []string{
		"CREATE TABLE account (id int PRIMARY KEY, balance bigint, note text)",
		fmt.Sprintf("INSERT INTO account SELECT n, n %% 100, md5(n::text) || md5((-n)::text) FROM generate_series(1, %d) n", rows),
		"VACUUM ANALYZE account",
	}
}

func defineSnapshot(flags *flag.FlagSet) func(context.Context, *lab.Lab) error {
	rows := lab.CountFlag(flags, "rows", 2_000_000, "rows to update")
	return func(ctx context.Context, l *lab.Lab) error {
		peers, err := l.StartRivals(ctx, "max_server_memory=400MB", "shared_buffers=128MB")
		if err != nil {
			return err
		} else if err := l.TimeOnce(ctx, "load", peers, lab.Running(ctx, accountTable(*rows)...), sumOfAccounts); err != nil {
			return err
		}
		readers := make([]*lab.Peer, len(peers))
		var before string
		for i, p := range peers {
			if readers[i], err = l.Another(ctx, p); err != nil {
				return err
			} else if before, _, err = readers[i].Query(ctx, "BEGIN ISOLATION LEVEL REPEATABLE READ; "+sumOfAccounts); err != nil {
				return err
			}
		}
		const step = 10_000
		var updates []string
		for first := 1; first <= *rows; first += step {
			updates = append(updates, fmt.Sprintf("UPDATE account SET balance = balance + 1, note = note || '.' WHERE id BETWEEN %d AND %d", first, first+step-1))
		}
		if err := l.TimeOnce(ctx, "update every row, 10,000 at a time", peers, lab.Running(ctx, updates...), sumOfAccounts); err != nil {
			return err
		} else if err := l.Race(ctx, "a new scan", sumOfAccounts, 3, peers); err != nil {
			return err
		} else if err := l.Race(ctx, "the old snapshot's scan", sumOfAccounts, 1, readers); err != nil {
			return err
		}
		if after, _, err := readers[0].Query(ctx, sumOfAccounts); err != nil {
			return err
		} else if after != before {
			return fmt.Errorf("the old snapshot saw %s, and now sees %s", before, after)
		}
		return l.RecordFootprint(peers[0], "", lab.ResidentPeak)
	}
}

func defineLarge(flags *flag.FlagSet) func(context.Context, *lab.Lab) error {
	rows := lab.CountFlag(flags, "rows", 300_000, "rows in each transaction")
	return func(ctx context.Context, l *lab.Lab) error {
		peers, err := l.StartRivals(ctx, "max_transaction_memory=64MB", "max_server_memory=400MB", "shared_buffers=128MB")
		if err != nil {
			return err
		}
		var lines bytes.Buffer
		for n := 1; n <= *rows; n++ {
			fmt.Fprintf(&lines, "%d\t%d\ta note of some length, as an application might keep for row %[1]d\n", n, n%100)
		}
		const update = "UPDATE account SET balance = balance + 1"
		for _, step := range []struct {
			name string
			run  func(*lab.Peer) error
		}{
			{"load", lab.Running(ctx, accountTable(*rows)...)},
			{"UPDATE", lab.Running(ctx, update)},
			{"two UPDATEs, one rolled back to a savepoint", lab.Running(ctx, "BEGIN", update, "SAVEPOINT s", update, "ROLLBACK TO s", "COMMIT")},
			{"UPDATE, PREPARE and COMMIT PREPARED", lab.Running(ctx, "BEGIN", update, "PREPARE TRANSACTION 'p'", "COMMIT PREPARED 'p'")},
			{"ON CONFLICT, half of them new, in random order", lab.Running(ctx, fmt.Sprintf(`INSERT INTO account SELECT 2 * n, 0, 'new' FROM generate_series(1, %d) n
				ORDER BY md5(n::text) ON CONFLICT (id) DO UPDATE SET balance = account.balance + 1`, *rows))},
			{"DELETE", lab.Running(ctx, "DELETE FROM account")},
			{"COPY with a trigger that writes an audit row", func(p *lab.Peer) error {
				err := p.Exec(ctx, "TRUNCATE account", "CREATE TABLE audit (id int, at timestamptz)",
					"CREATE FUNCTION audit() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO audit VALUES (new.id, now()); RETURN NULL; END'",
					"CREATE TRIGGER audit AFTER INSERT ON account FOR EACH ROW EXECUTE FUNCTION audit()")
				if err == nil {
					_, err = p.Conn.CopyFrom(ctx, bytes.NewReader(lines.Bytes()), "COPY account FROM STDIN")
				}
				return err
			}},
		} {
			if err := l.TimeOnce(ctx, step.name, peers, step.run, sumOfAccounts); err != nil {
				return err
			}
		}
		if err := l.Race(ctx, "a scan of the audit rows", "SELECT count(*), sum(id) FROM audit", 1, peers); err != nil {
			return err
		}
		return l.RecordFootprint(peers[0], "", lab.ResidentPeak)
	}
}
