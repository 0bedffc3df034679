package launch

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tributarydb/tributary/server"
)

const (
	embeddedShards   = 3
	rowsPerPartition = 100_000
	shardDelay       = 300 * time.Millisecond
	cleanUpTimeout   = 30 * time.Second
	orderColumns     = "(id bigint, region int, amount numeric(10, 2))"
)

// cluster is the demo's servers. Region 0 is on the coordinator, and region n on shard n.
type cluster struct {
	dir         string
	coordinator *server.Server
	conn        *pgconn.PgConn // to the coordinator
	shards      int
	undo        []func() error
}

// start sets the cluster up, with embedded shards if there are no URLs. Call close even if it fails.
func (c *cluster) start(ctx context.Context, urls []string) (err error) {
	if c.dir, err = os.MkdirTemp("", "tributary-demo-"); err != nil {
		return err
	}
	c.undo = append(c.undo, func() error { return os.RemoveAll(c.dir) })
	if len(urls) == 0 {
		for i := range embeddedShards {
			shard, err := c.embed(fmt.Sprint("shard", i+1))
			if err != nil {
				return err
			}
			urls = append(urls, shard.URL("postgres"))
		}
	}
	script := []string{
		"CREATE EXTENSION postgres_fdw",
		"CREATE TABLE orders " + orderColumns + " PARTITION BY LIST (region)",
		"CREATE TABLE orders_local PARTITION OF orders FOR VALUES IN (0)",
		insertOrders("orders_local", 0),
	}
	for _, shardURL := range urls {
		c.shards++
		attach, err := c.loadShard(ctx, shardURL, c.shards)
		if err != nil {
			return fmt.Errorf("shard %d: %w", c.shards, err)
		}
		script = append(script, attach)
	}
	// Started last so as to stop first: a client's open transaction would keep the shards' schemas locked.
	if c.coordinator, err = c.embed("coordinator"); err != nil {
		return err
	}
	if c.conn, err = pgconn.Connect(ctx, c.coordinator.URL("postgres")); err != nil {
		return err
	}
	c.undo = append(c.undo, func() error { return c.conn.Close(context.Background()) })
	return c.conn.Exec(ctx, strings.Join(script, "; ")).Close()
}

func (c *cluster) close() (err error) {
	for _, undo := range slices.Backward(c.undo) {
		err = errors.Join(err, undo())
	}
	return err
}

func (c *cluster) embed(name string) (*server.Server, error) {
	db, err := server.Open(server.Config{Dir: filepath.Join(c.dir, name), Settings: map[string]string{"shared_buffers": "128MB"}})
	if err == nil {
		c.undo = append(c.undo, db.Close)
	}
	return db, err
}

// loadShard fills a new schema on a shard, and returns the SQL that makes it a partition on the coordinator.
func (c *cluster) loadShard(ctx context.Context, shardURL string, region int) (attach string, err error) {
	config, err := pgconn.ParseConfig(shardURL)
	if err != nil {
		return "", err
	}
	schema := "tributary_demo_" + strings.ToLower(rand.Text()[:8])
	err = runScript(ctx, config, fmt.Sprintf(`CREATE SCHEMA %[1]s; CREATE TABLE %[1]s.orders %[2]s; %[3]s;
		CREATE VIEW %[1]s.slow_orders AS SELECT o.* FROM pg_sleep(%[4]g), %[1]s.orders o`,
		schema, orderColumns, insertOrders(schema+".orders", region), shardDelay.Seconds()))
	if err != nil {
		return "", err
	}
	c.undo = append(c.undo, func() error {
		ctx, cancel := context.WithTimeout(context.Background(), cleanUpTimeout)
		defer cancel()
		if err := runScript(ctx, config, "DROP SCHEMA "+schema+" CASCADE"); err != nil {
			return fmt.Errorf("schema %s is left on shard %d: %w", schema, region, err)
		}
		return nil
	})

	serverOptions := fmt.Sprintf("host %s, port '%d'", quote(config.Host), config.Port)
	if config.Database != "" {
		serverOptions += ", dbname " + quote(config.Database)
	}
	if u, err := url.Parse(shardURL); err == nil && u.Query().Has("sslmode") {
		serverOptions += ", sslmode " + quote(u.Query().Get("sslmode"))
	}
	userOptions := "user " + quote(config.User)
	if config.Password != "" {
		userOptions += ", password " + quote(config.Password)
	}
	return fmt.Sprintf(`CREATE SERVER shard%[1]d FOREIGN DATA WRAPPER postgres_fdw OPTIONS (%[2]s);
		CREATE USER MAPPING FOR CURRENT_USER SERVER shard%[1]d OPTIONS (%[3]s);
		CREATE FOREIGN TABLE orders_shard%[1]d PARTITION OF orders FOR VALUES IN (%[1]d)
			SERVER shard%[1]d OPTIONS (schema_name '%[4]s', table_name 'slow_orders')`,
		region, serverOptions, userOptions, schema), nil
}

func insertOrders(table string, region int) string {
	return fmt.Sprintf("INSERT INTO %s SELECT n, %d, n %% 9973 * 0.01 FROM generate_series(%d, %d) n",
		table, region, region*rowsPerPartition+1, (region+1)*rowsPerPartition)
}

// runScript runs statements as one transaction, on a connection of their own.
func runScript(ctx context.Context, config *pgconn.Config, sql string) error {
	conn, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return err
	}
	return errors.Join(conn.Exec(ctx, sql).Close(), conn.Close(ctx))
}

func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
