package launch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tributarydb/tributary/server"
)

const (
	embeddedShards = 3
	cleanUpTimeout = 30 * time.Second
	// demoDatabase is dropped at the end, which clears its shard servers.
	demoDatabase = "demo"
)

// cluster is the demo's servers.
type cluster struct {
	dir         string
	coordinator *server.Server
	conn        *pgconn.PgConn // to the coordinator
	urls        []string       // of the shard servers
	// distant is set while the embedded ones answer late.
	distant atomic.Bool
	undo    []func() error
}

// start starts a coordinator, and embedded shard servers if there are no URLs. Call close even if it fails.
func (c *cluster) start(ctx context.Context, urls []string) (err error) {
	if c.dir, err = os.MkdirTemp("", "tributary-demo-"); err != nil {
		return err
	}
	c.urls, c.undo = urls, append(c.undo, func() error { return os.RemoveAll(c.dir) })
	for i := 0; len(urls) == 0 && i < embeddedShards; i++ {
		if err := c.embedShard(fmt.Sprint("shard", i+1)); err != nil {
			return err
		}
	}
	if c.coordinator, err = c.embed("coordinator"); err != nil {
		return err
	} else if err := c.administer(ctx, "CREATE DATABASE "+demoDatabase); err != nil {
		return err
	}
	c.undo = append(c.undo, func() error {
		ctx, cancel := context.WithTimeout(context.Background(), cleanUpTimeout)
		defer cancel()
		return c.administer(ctx, "DROP DATABASE "+demoDatabase+" WITH (FORCE)")
	})
	if c.conn, err = pgconn.Connect(ctx, c.coordinator.URL(demoDatabase)); err == nil {
		c.undo = append(c.undo, func() error { return c.conn.Close(context.Background()) })
	}
	return err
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

func (c *cluster) embedShard(name string) error {
	shard, err := c.embed(name)
	if err != nil {
		return err
	}
	link, err := newSlowLink(shard.Addr().String(), &c.distant)
	if err != nil {
		return err
	}
	c.undo = append(c.undo, link.close)
	c.urls = append(c.urls, strings.Replace(shard.URL("postgres"), shard.Addr().String(), link.Addr().String(), 1))
	return nil
}

// administer runs a statement from outside the demo's database. A warning, such as of a server that was not cleared, is an error.
func (c *cluster) administer(ctx context.Context, sql string) error {
	config, err := pgconn.ParseConfig(c.coordinator.URL("postgres"))
	if err != nil {
		return err
	}
	var warnings error
	config.OnNotice = func(_ *pgconn.PgConn, n *pgconn.Notice) {
		warnings = errors.Join(warnings, fmt.Errorf("%s. %s", n.Message, n.Hint))
	}
	conn, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return err
	}
	err = conn.Exec(ctx, sql).Close()
	return errors.Join(err, warnings, conn.Close(ctx))
}
