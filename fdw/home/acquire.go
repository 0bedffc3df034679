package home

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// layout numbers the form of the tables.
const layout = 1

const create = `SELECT pg_advisory_xact_lock(hashtext('tributary_home'));
	CREATE SCHEMA IF NOT EXISTS tributary_home;
	CREATE TABLE IF NOT EXISTS tributary_home.record (key bytea PRIMARY KEY, value bytea NOT NULL);
	CREATE TABLE IF NOT EXISTS tributary_home.lease AS SELECT 1 AS layout, 0::bigint AS epoch, 0::bigint AS sequence, false AS held`

// leaseRow is the lease as the home has it.
type leaseRow struct {
	epoch, sequence int64
	held            bool
}

func readLease(ctx context.Context, pg *pgx.Conn) (row leaseRow, err error) {
	var found int
	err = pg.QueryRow(ctx, "SELECT layout, epoch, sequence, held FROM tributary_home.lease").Scan(&found, &row.epoch, &row.sequence, &row.held)
	if err == nil && found != layout {
		err = fmt.Errorf("its layout is %d, which a newer Tributary has written", found)
	}
	return row, err
}

// pollInterval is how often a standby reads the lease.
const pollInterval = 100 * time.Millisecond

// Acquire waits until no other coordinator holds a home's lease, and takes it. It fails only if the home cannot be used at first.
func Acquire(ctx context.Context, url string) (*Lease, error) {
	c, err := newConn(url)
	if err != nil {
		return nil, err
	}
	var seen leaseRow
	if err := c.use(ctx, func(pg *pgx.Conn) (err error) {
		if _, err = pg.Exec(ctx, create); err == nil {
			seen, err = readLease(ctx, pg)
		}
		return err
	}); err != nil {
		return nil, err
	}
	if seen.held {
		slog.Info("another coordinator holds the lease; waiting as a standby", "epoch", seen.epoch)
	}
	for since := time.Now(); ; {
		if !seen.held || time.Since(since) > term {
			if l := take(ctx, c, seen); l != nil {
				return l, nil
			}
		}
		select {
		case <-ctx.Done():
			c.close()
			return nil, context.Cause(ctx)
		case <-time.After(pollInterval):
		}
		// The holder could not renew while the home was away either, and so gets another term.
		if now, err := poll(ctx, c); err != nil {
			since = time.Now()
		} else if now != seen {
			seen, since = now, time.Now()
		}
	}
}

func poll(ctx context.Context, c *conn) (row leaseRow, err error) {
	ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	err = c.use(ctx, func(pg *pgx.Conn) error {
		row, err = readLease(ctx, pg)
		return err
	})
	return row, err
}

// take returns nil unless the lease is still as it was seen, and is now ours.
func take(ctx context.Context, c *conn, seen leaseRow) *Lease {
	ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	taken, epoch, start := false, seen.epoch+1, time.Now()
	err := c.use(ctx, func(pg *pgx.Conn) error {
		// A holder that was paused in the middle of a write still has the row locked.
		const end = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND usename = current_user AND application_name = $1 AND $2"
		if _, err := pg.Exec(ctx, end, applicationName(seen.epoch), seen.held); err != nil {
			return err
		}
		tag, err := pg.Exec(ctx, "UPDATE tributary_home.lease SET epoch = epoch + 1, held = true WHERE epoch = $1 AND sequence = $2", seen.epoch, seen.sequence)
		if taken = tag.RowsAffected() == 1; taken && err == nil {
			_, err = pg.Exec(ctx, "SELECT set_config('application_name', $1, false)", applicationName(epoch))
		}
		return err
	})
	if err != nil {
		slog.Warn("cannot take the lease; will retry", "error", err)
	}
	if err != nil || !taken {
		return nil
	}
	c.name(epoch)
	return newLease(c, epoch, seen.sequence, start)
}

// Load reads all the records. It has a connection of its own, so that the lease is renewed meanwhile.
func (l *Lease) Load(ctx context.Context) (map[string][]byte, error) {
	c, records := &conn{config: l.config.Copy()}, map[string][]byte{}
	c.config.OnNotice = nil
	defer c.close()
	return records, c.use(ctx, func(pg *pgx.Conn) error {
		var key, value []byte
		rows, _ := pg.Query(ctx, "SELECT key, value FROM tributary_home.record") // rows has the error too
		_, err := pgx.ForEachRow(rows, []any{&key, &value}, func() error {
			records[string(key)] = append([]byte{}, value...)
			return nil
		})
		return err
	})
}

// Login has the options of libpq that say where the home is and as whom it is reached. Some may have come from the environment.
func (l *Lease) Login() map[string]string {
	var hosts, ports, seen []string
	for _, f := range append([]*pgconn.FallbackConfig{{Host: l.config.Host, Port: l.config.Port}}, l.config.Fallbacks...) {
		if port := strconv.Itoa(int(f.Port)); !slices.Contains(seen, f.Host+" "+port) { // each is there with TLS and without
			hosts, ports, seen = append(hosts, f.Host), append(ports, port), append(seen, f.Host+" "+port)
		}
	}
	return map[string]string{
		"host": strings.Join(hosts, ","), "port": strings.Join(ports, ","),
		"user": l.config.User, "password": l.config.Password, "dbname": cmp.Or(l.config.Database, l.config.User),
	}
}
