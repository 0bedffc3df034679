package sharding

import (
	"slices"
	"strings"

	"github.com/tributarydb/tributary/exec/internal/syscat"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	clusterFunction("add_shard_server(text, text)", func(a syscat.ClusterAdmin, c syscat.Call) error {
		return a.AddServer(c.Args[0].Text(), c.Args[1].Text())
	})
	clusterFunction("remove_shard_server(text)", func(a syscat.ClusterAdmin, c syscat.Call) error { return a.RemoveServer(c.Args[0].Text()) })
	clusterFunction("create_distributed_table(regclass, text, text?, text?, int4?)", distribute)
	clusterFunction("create_reference_table(regclass)", func(a syscat.ClusterAdmin, c syscat.Call) error { return a.Reference(c.OID(0)) })
	// Foreign keys may join tables of any kinds, so there is nothing for Citus's second argument to cascade to.
	clusterFunction("undistribute_table(regclass, bool?)", func(a syscat.ClusterAdmin, c syscat.Call) error { return a.Undistribute(c.OID(0)) })
}

// clusterFunction declares one that returns void. A NULL among its required arguments is an error, as doing nothing would pass for success.
func clusterFunction(signature string, body func(syscat.ClusterAdmin, syscat.Call) error) {
	name, _, _ := strings.Cut(signature, "(")
	required := strings.Count(signature, ",") + 1 - strings.Count(signature, "?")
	syscat.Declare(signature+" void volatile", func(f *builtin.Function) {
		f.CalledOnNull = true
		f.Impl = builtin.PerRow(func(site *builtin.Site, args []vector.Value) (vector.Value, error) {
			c := syscat.NewCall(site, args)
			if i := slices.IndexFunc(args[:required], func(v vector.Value) bool { return v.Null }); i >= 0 {
				return vector.Null, pgerr.New(pgerr.NullValueNotAllowed, "%s cannot be NULL", builtin.Parameters(name)[i])
			}
			admin, err := c.Live().ClusterAdmin(name)
			if err == nil {
				err = body(admin, c)
			}
			return vector.Value{}, err
		})
	})
}

// isGiven reports whether an optional argument is there, and not NULL.
func isGiven(c syscat.Call, i int) bool { return i < len(c.Args) && !c.Args[i].Null }

func distribute(a syscat.ClusterAdmin, c syscat.Call) error {
	colocateWith, count := "default", 0
	if isGiven(c, 2) && c.Args[2].Text() != "hash" {
		return pgerr.Unsupported(`distribution type "%s"`, c.Args[2].Text()).WithHint("Distribute by hash, and partition by range.")
	}
	if isGiven(c, 3) {
		colocateWith = c.Args[3].Text()
	}
	if isGiven(c, 4) {
		if count = int(c.Args[4].Word); count == 0 {
			count = -1 // as wrong as any other number below 1
		}
	}
	return a.Distribute(c.OID(0), c.Args[1].Text(), colocateWith, count)
}
