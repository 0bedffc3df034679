package rebuild

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/catalog"
)

// ownerPatience is how long a start waits for servers to say whose they are. One that answers later, and is another's, is refused.
const ownerPatience = time.Second

// FindsOtherOwner reports whether any shard server has been claimed by a run that this coordinator does not know.
func FindsOtherOwner(host Host, c *catalog.Catalog) bool {
	ctx, cancel := context.WithTimeout(context.Background(), ownerPatience)
	defer cancel()
	var found atomic.Bool
	var all sync.WaitGroup
	for _, database := range catalog.Referrers[*catalog.Database](c, 0) {
		if c.ClusterOf(database.OID) == nil {
			continue
		}
		for _, server := range c.ShardServers(c.ClusterOf(database.OID).OID) {
			all.Go(func() {
				err := host.Within(ctx, database, func(s Session) error {
					return s.Wrapper(fdw.ShardWrapper).(fdw.ShardHost).ExecuteAlone(ctx, s.Remote(), fdw.Commands{server.OID: nil})
				})
				if _, owned := errors.AsType[fdw.OwnedError](err); owned {
					found.Store(true)
				}
			})
		}
	}
	all.Wait()
	return found.Load()
}
