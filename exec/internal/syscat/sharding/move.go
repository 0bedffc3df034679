package sharding

import (
	"math"
	"slices"
	"strings"

	"github.com/tributarydb/tributary/exec/internal/move"
	"github.com/tributarydb/tributary/exec/internal/syscat"
	"github.com/tributarydb/tributary/exec/internal/syscat/column"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	syscat.DefineLive(12430, "pg_stat_progress_move", moveProgressRows)
	moveFunction("move_shard(int8, text, text?) void", 2, func(a *move.Admin, c syscat.Call) (int64, error) {
		return 0, a.Move(c.Args[0].Word, c.Args[1].Text())
	})
	moveFunction("split_shard(int8, text?, text?) void", 2, func(a *move.Admin, c syscat.Call) (int64, error) {
		return 0, a.Split(c.Args[0].Word, textArgument(c, 1))
	})
	moveFunction("move_partition(regclass, text?, text?) void", noMode, func(a *move.Admin, c syscat.Call) (int64, error) {
		return 0, a.MovePartition(c.OID(0), textArgument(c, 1), textArgument(c, 2))
	})
	moveFunction("drain_shard_server(text, text?) void", 1, func(a *move.Admin, c syscat.Call) (int64, error) { return 0, a.Drain(c.Args[0].Text()) })
	moveFunction("rebalance_table_shards(regclass?, float4?, int4?, _int8?, text?, bool?) void", 4, func(a *move.Admin, c syscat.Call) (int64, error) {
		return 0, a.Rebalance(goalOf(c, 5))
	})
	moveFunction("isolate_tenant_to_new_shard(regclass, any, text?, text?) int8", 3, isolateTenant)
	syscat.Declare("get_rebalance_table_shards_plan(regclass?, float4?, int4?, _int8?, bool?) record volatile", func(f *builtin.Function) {
		f.CalledOnNull, f.Table = true, builtin.Listed(rebalancePlan)
		f.Table.Columns = []types.Field{
			{Name: "table_name", Type: syscat.TypeNamed("regclass")}, {Name: "shardid", Type: types.Int8}, {Name: "shard_size", Type: types.Int8},
			{Name: "sourcename", Type: types.Text}, {Name: "targetname", Type: types.Text},
		}
	})
}

// textArgument is an optional argument, or "".
func textArgument(c syscat.Call, i int) string {
	if !isGiven(c, i) {
		return ""
	}
	return c.Args[i].Text()
}

// noMode is past the arguments of every function.
const noMode = math.MaxInt

// moveFunction declares one that has shard_transfer_mode at some position.
func moveFunction(signature string, modeAt int, body func(*move.Admin, syscat.Call) (int64, error)) {
	name, _, _ := strings.Cut(signature, "(")
	required := strings.Count(signature, ",") + 1 - strings.Count(signature, "?")
	syscat.Declare(signature+" volatile", func(f *builtin.Function) {
		f.CalledOnNull = true
		f.Impl = builtin.PerRow(func(site *builtin.Site, args []vector.Value) (result vector.Value, err error) {
			c := syscat.NewCall(site, args)
			mode := textArgument(c, modeAt)
			if i := slices.IndexFunc(args[:required], func(v vector.Value) bool { return v.Null }); i >= 0 {
				return vector.Null, pgerr.New(pgerr.NullValueNotAllowed, "%s cannot be NULL", builtin.Parameters(name)[i])
			} else if isGiven(c, modeAt) && !slices.Contains([]string{"auto", "force_logical", "block_writes"}, mode) {
				return vector.Null, pgerr.New(pgerr.InvalidParameterValue, `invalid shard_transfer_mode "%s"`, mode).
					WithHint("Choose auto, force_logical or block_writes.")
			}
			err = c.Live().MoveShards(name, true, func(a *move.Admin) (err error) {
				a.BlockWrites = mode == "block_writes"
				result.Word, err = body(a, c)
				return err
			})
			return result, err
		})
	})
}

func goalOf(c syscat.Call, drainOnlyAt int) move.Goal {
	goal := move.Goal{Threshold: 0.1, MaxMoves: math.MaxInt32, DrainOnly: isGiven(c, drainOnlyAt) && c.Args[drainOnlyAt].True()}
	if isGiven(c, 0) {
		goal.Table = c.OID(0)
	}
	if isGiven(c, 1) {
		goal.Threshold = c.Args[1].Float()
	}
	if isGiven(c, 2) {
		goal.MaxMoves = int(c.Args[2].Word)
	}
	if isGiven(c, 3) {
		for id := range types.Elements(c.Args[3]) {
			goal.Excluded = append(goal.Excluded, id.Word)
		}
	}
	return goal
}

func rebalancePlan(values []vector.Value, site *builtin.Site, args []vector.Value) ([]vector.Value, error) {
	c := syscat.NewCall(site, args)
	err := c.Live().MoveShards("get_rebalance_table_shards_plan", false, func(a *move.Admin) error {
		steps, err := a.Plan(goalOf(c, 4))
		for _, s := range steps {
			values = append(values, syscat.OIDValue(s.Table), vector.IntValue(int64(s.Shard)), vector.IntValue(s.Bytes), vector.StringValue(s.Source), vector.StringValue(s.Target))
		}
		return err
	})
	return values, err
}

// isolateTenant always takes the co-located tables along, which Citus does only when told to cascade.
func isolateTenant(a *move.Admin, c syscat.Call) (int64, error) {
	if option := textArgument(c, 2); option != "" && !strings.EqualFold(option, "cascade") {
		return 0, pgerr.New(pgerr.InvalidParameterValue, `invalid cascade_option "%s"`, option).WithHint("Pass CASCADE, or leave it out.")
	}
	shard, key, err := shardAndKey(c)
	if err != nil {
		return 0, err
	}
	own, err := a.Isolate(shard.Shard, shard.Owner.Scheme.Hash([]vector.Value{key}))
	return int64(own), err
}

type moveProgressRow struct {
	Pid                               int32
	Datid                             types.OID
	Datname                           column.Name
	ShardID                           *int64
	SourceServer, TargetServer, Phase column.Optional
	MovesTotal, MovesDone             *int64
	TuplesCopied, ChangesApplied      *int64
}

func moveProgressRows(s *syscat.Snapshot, session syscat.Session) (rows []moveProgressRow) {
	for _, b := range session.Backends() {
		p := b.Progress.Move.Current()
		if p == nil {
			continue
		}
		row := moveProgressRow{Pid: b.PID, Datid: b.Database, Datname: s.NameOf(b.Database)}
		if syscat.MayWatch(session, b) {
			row.ShardID, row.SourceServer, row.TargetServer, row.Phase = syscat.OrNull(p.Shard), column.Optional(p.Source), column.Optional(p.Target), column.Optional(p.Phase)
			row.MovesTotal, row.MovesDone, row.TuplesCopied, row.ChangesApplied = &p.Moves.Total, &p.Moves.Done, &p.Rows, &p.Changes
		}
		rows = append(rows, row)
	}
	return rows
}
