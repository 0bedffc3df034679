package syscat

import (
	"slices"
	"strings"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/vector"
)

// ClusterAdmin changes a database's shard servers, and how its tables lie on them.
type ClusterAdmin interface {
	AddServer(name, url string) error
	RemoveServer(name string) error
	// Distribute takes 0 for a count that was not given.
	Distribute(table oid, column, colocateWith string, count int) error
	Reference(table oid) error
	Undistribute(table oid) error
}

func init() {
	clusterFunction("add_shard_server(text, text)", func(a ClusterAdmin, c call) error { return a.AddServer(c.args[0].Text(), c.args[1].Text()) })
	clusterFunction("remove_shard_server(text)", func(a ClusterAdmin, c call) error { return a.RemoveServer(c.args[0].Text()) })
	clusterFunction("create_distributed_table(regclass, text, text?, text?, int4?)", distribute)
	clusterFunction("create_reference_table(regclass)", func(a ClusterAdmin, c call) error { return a.Reference(c.oid(0)) })
	// Foreign keys may join tables of any kinds, so there is nothing for Citus's second argument to cascade to.
	clusterFunction("undistribute_table(regclass, bool?)", func(a ClusterAdmin, c call) error { return a.Undistribute(c.oid(0)) })
}

// clusterFunction declares one that returns void. A NULL among its required arguments is an error, as doing nothing would pass for success.
func clusterFunction(signature string, body func(ClusterAdmin, call) error) {
	name, _, _ := strings.Cut(signature, "(")
	required := strings.Count(signature, ",") + 1 - strings.Count(signature, "?")
	declare(signature+" void volatile", func(f *builtin.Function) {
		f.CalledOnNull = true
		f.Impl = builtin.PerRow(func(site *builtin.Site, args []vector.Value) (vector.Value, error) {
			c := newCall(site, args)
			if i := slices.IndexFunc(args[:required], func(v vector.Value) bool { return v.Null }); i >= 0 {
				return vector.Null, pgerr.New(pgerr.NullValueNotAllowed, "%s cannot be NULL", builtin.Parameters(name)[i])
			}
			admin, err := c.live().ClusterAdmin(name)
			if err == nil {
				err = body(admin, c)
			}
			return vector.Value{}, err
		})
	})
}

// given reports whether an optional argument is there, and not NULL.
func (c call) given(i int) bool { return i < len(c.args) && !c.args[i].Null }

func distribute(a ClusterAdmin, c call) error {
	colocateWith, count := "default", 0
	if c.given(2) && c.args[2].Text() != "hash" {
		return pgerr.Unsupported(`distribution type "%s"`, c.args[2].Text()).WithHint("Distribute by hash, and partition by range.")
	}
	if c.given(3) {
		colocateWith = c.args[3].Text()
	}
	if c.given(4) {
		if count = int(c.args[4].Word); count == 0 {
			count = -1 // as wrong as any other number below 1
		}
	}
	return a.Distribute(c.oid(0), c.args[1].Text(), colocateWith, count)
}

// isClusters reports whether an object is part of how tables are spread or fed, which no dependency or description names.
func isClusters(c *catalog.Catalog, o catalog.Object) bool {
	switch o := o.(type) {
	case *catalog.Cluster, *catalog.ShardGroup, *catalog.Subscription, *catalog.Origin, *catalog.PendingDrop:
		return true
	case *catalog.Server:
		return o.Cluster != 0 && len(catalog.Referrers[*catalog.Table](c, o.OID)) == 0 // with partitions, it is dumped as their foreign server
	case *catalog.UserMapping:
		return isClusters(c, c.Object(o.Scope))
	}
	return false
}
