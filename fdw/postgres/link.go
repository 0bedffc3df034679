package postgres

import (
	"context"

	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/fdw/postgres/connect"
	"github.com/tributarydb/tributary/fdw/postgres/replication"
	"github.com/tributarydb/tributary/sql/catalog"
)

// Dial implements fdw.Replicator.
func (w *wrapper) Dial(ctx context.Context, to fdw.Endpoint) (fdw.Link, error) {
	server := &catalog.Server{Header: catalog.Header{Name: to.Name}, Options: to.Options}
	target, err := connect.NewTarget(catalog.New(), server, &catalog.UserMapping{Options: to.Login}, "", nil)
	if err != nil {
		return nil, err
	}
	target.Application, target.Replication, target.NeedsPassword = to.Application, to.Replication, to.NeedsPassword
	pg, err := target.Connect(ctx)
	if err != nil {
		return nil, err
	}
	settings := map[string]string{}
	for _, o := range overrides {
		settings[o.name] = o.value
	}
	return replication.NewLink(ctx, to.Name, pg, settings)
}
