package home

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// connectTimeout is for each host, unless the URL gives one. A host that is gone must not hide its successor for long.
const connectTimeout = 2 * time.Second

// conn is a connection to the home, which is made again after any failure.
type conn struct {
	config *pgx.ConnConfig
	pg     *pgx.Conn
	// unreplicated is set when the server warns that a commit has stopped waiting for its synchronous standby.
	unreplicated bool
}

func newConn(url string) (*conn, error) {
	config, err := pgx.ParseConfig(url)
	isURL := strings.HasPrefix(url, "postgres://") || strings.HasPrefix(url, "postgresql://") // as a shard server's address must be
	if err != nil || !isURL {                                                                 // its text may have the password
		return nil, errors.New("the home's URL cannot be read; write postgres://user:password@host:port/database")
	}
	c := &conn{config: config}
	if config.ValidateConnect == nil {
		config.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsReadWrite
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = connectTimeout
	}
	config.OnNotice = func(_ *pgconn.PgConn, notice *pgconn.Notice) {
		c.unreplicated = c.unreplicated || notice.Routine == "SyncRepWaitForLSN"
	}
	c.name(0)
	return c, nil
}

// name has later connections say which epoch they work for, so that its successor can end them. A standby's is 0.
func (c *conn) name(epoch int64) { c.config.RuntimeParams["application_name"] = applicationName(epoch) }

func applicationName(epoch int64) string { return "tributary_home " + strconv.FormatInt(epoch, 10) }

// The table of records is small when its statement is planned, and then fills with dead decisions.
const setUp = `SET search_path = pg_catalog; SET statement_timeout = 0; SET lock_timeout = 0; SET client_min_messages = warning;
	SET default_transaction_isolation = 'read committed'; SET enable_seqscan = off; SET jit = off;
	SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') IN ('off', 'local')`

// use runs work, and closes the connection if that fails.
func (c *conn) use(ctx context.Context, work func(*pgx.Conn) error) (err error) {
	if c.pg == nil {
		if c.pg, err = pgx.ConnectConfig(ctx, c.config); err != nil {
			if refusal, ok := errors.AsType[*pgconn.PgError](err); ok { // the first line may be only that of the try with TLS
				return fmt.Errorf("cannot log in to the home: %w", refusal)
			}
			reason, _, _ := strings.Cut(strings.Replace(err.Error(), ":\n\t", ": ", 1), "\n")
			return fmt.Errorf("cannot reach the home: %s", reason)
		}
		_, err = c.pg.Exec(ctx, setUp)
	}
	if c.unreplicated = false; err == nil {
		err = work(c.pg)
	}
	if err == nil && c.unreplicated {
		err = errors.New("it stopped waiting for its synchronous standby")
	}
	if err != nil {
		c.close()
		return fmt.Errorf("cannot use the home: %w", err)
	}
	return nil
}

func (c *conn) close() {
	if c.pg != nil {
		ctx, cancel := context.WithTimeout(context.Background(), connectTimeout)
		defer cancel()
		_ = c.pg.Close(ctx) // nothing is waiting to be sent
		c.pg = nil
	}
}
