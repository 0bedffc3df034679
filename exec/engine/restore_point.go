package engine

import (
	"maps"
	"slices"

	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/types"
)

const maxRestorePointName = 63

// restorePointObstacle gives a row, with the reason, if a server cannot make a restore point.
const restorePointObstacle = `SELECT 'Its wal_level is minimal.' WHERE current_setting('wal_level') = 'minimal'
	UNION ALL SELECT 'It is a standby.' WHERE pg_is_in_recovery()
	UNION ALL SELECT format('It needs GRANT EXECUTE ON FUNCTION pg_create_restore_point TO %I, in database %I.', current_user, current_database())
	WHERE NOT has_function_privilege('pg_create_restore_point(text)', 'EXECUTE')`

// RestorePoint implements syscat.Session. The catalog, the sequences and the local tables are in no server's WAL,
// so the data directory is copied as it is at the same moment, unless the home has them. That has every database,
// so the point is made on the servers of all.
func (s *Session) RestorePoint(name, dir string) (positions map[types.OID]string, _ error) {
	if err := s.requireSuperuser("make a restore point"); err != nil {
		return nil, err
	} else if name == "" || len(name) > maxRestorePointName {
		return nil, pgerr.New(pgerr.InvalidParameterValue, "the name of a restore point must have 1 to %d bytes", maxRestorePointName)
	} else if (dir == "") != (s.engine.home != nil) {
		return nil, pgerr.New(pgerr.InvalidParameterValue, "a restore point takes a directory for the coordinator's copy if, and only if, there is no home")
	}
	servers := s.engine.shardServers()
	obstacles, err := s.askAll(servers, restorePointObstacle)
	if err != nil {
		return nil, err
	}
	for _, server := range servers {
		if reason, found := obstacles[server.OID]; found {
			return nil, pgerr.New(pgerr.ObjectNotInPrerequisiteState, `cannot make a restore point on server "%s"`, server.Name).WithDetail("%s", reason)
		}
	}
	begun := false
	moment := func(checkpoint func() error) error {
		held, err := s.engine.coordinator.BetweenCommits(s.ctx, func() (err error) {
			if err := checkpoint(); err != nil {
				return err
			} else if !slices.Equal(servers, s.engine.shardServers()) {
				return pgerr.New(pgerr.SerializationFailure, "the shard servers changed while the restore point was being made")
			}
			begun = true
			positions, err = s.askAll(servers, "SELECT pg_create_restore_point("+quote.QuoteLiteral(name)+")::text")
			return err
		})
		if err == nil && !held {
			return pgerr.New(pgerr.QueryCanceled, "making the restore point took too long to hold commits back")
		}
		return err
	}
	if dir == "" {
		err = moment(func() error { return nil })
	} else {
		err = s.backUp(dir, moment)
	}
	if err != nil && begun {
		err = pgerr.From(err).WithHint("Use another name next time. Some servers may have this one, and recovery stops at the first point of a name.")
	}
	if err == nil {
		s.switchWAL(servers)
	}
	return positions, err
}

// switchWAL has the segments with a point archived now, where the role may. Otherwise they are once they are full.
func (s *Session) switchWAL(servers []*catalog.Server) {
	allowed, _ := s.askAll(servers, "SELECT '' WHERE has_function_privilege('pg_switch_wal()', 'EXECUTE')")
	_, _ = s.askAll(slices.DeleteFunc(servers, func(server *catalog.Server) bool {
		_, may := allowed[server.OID]
		return !may
	}), "SELECT pg_switch_wal()::text")
}

// shardServers lists those of every database.
func (e *Engine) shardServers() (servers []*catalog.Server) {
	c := e.committed.Load().Catalog
	for _, database := range catalog.Referrers[*catalog.Database](c, 0) {
		if cluster := c.ClusterOf(database.OID); cluster != nil {
			servers = append(servers, c.ShardServers(cluster.OID)...)
		}
	}
	return servers
}

// askAll runs a query on some servers at once, outside the transaction. It returns the first row of those that have one.
func (s *Session) askAll(servers []*catalog.Server, sql string) (map[types.OID]string, error) {
	queries, first := map[types.OID]string{}, map[types.OID]string{}
	for _, server := range servers {
		queries[server.OID] = sql
	}
	answers := s.Wrapper(fdw.ShardWrapper).(fdw.ShardHost).Probe(s.ctx, s.NewRemote(s.engine.committed.Load()), queries)
	for _, server := range slices.Sorted(maps.Keys(answers)) {
		if answer := answers[server]; answer.Err != nil {
			return nil, answer.Err
		} else if len(answer.Rows) > 0 {
			first[server] = answer.Rows[0]
		}
	}
	return first, nil
}
