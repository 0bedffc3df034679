package searchfuncs

import (
	"context"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/textsearch/analysis"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// names reads the catalog. As in PostgreSQL, a function that is given a configuration counts as immutable although that can be altered.
// So the session that computes an index's keys has a catalog too.
func names(session builtin.Session) catalog.Resolver {
	return session.(interface{ Names() catalog.Resolver }).Names()
}

// notice is lost in a worker, and for an index's keys.
func notice(session builtin.Session, message *pgerr.Error) {
	if client, ok := session.(interface{ Notice(*pgerr.Error) }); ok {
		client.Notice(message)
	}
}

func defaultConfiguration(session builtin.Session) (types.OID, error) {
	name, err := session.Setting("default_text_search_config")
	if err != nil {
		return 0, err
	}
	found, err := names(session).SearchObjectNamed(catalog.ClassSearchConfiguration, name)
	if err != nil {
		return 0, err
	}
	return found.Head().OID, nil
}

// call is one site of a function that analyzes text.
type call struct {
	*builtin.Site
	*analysis.Analyzer
	ctx context.Context
	// argTypes leaves out the configuration.
	argTypes builtin.Types
	query    lastQuery

	catalog       *catalog.Catalog
	configuration types.OID
}

// start readies the configuration that is the first argument, or else the default, and returns the other arguments.
func (c *call) start(site *builtin.Site, args []vector.Value) (_ []vector.Value, err error) {
	c.Site, c.ctx, c.argTypes = site, site.Session.Context(), site.Args
	var wanted types.OID
	if site.Args[0].Is(types.Regconfig) {
		wanted, args, c.argTypes = types.OID(args[0].Word), args[1:], site.Args[1:]
	} else if wanted, err = defaultConfiguration(site.Session); err != nil {
		return nil, err
	}
	if now := names(site.Session).Catalog; c.Analyzer == nil || now != c.catalog || wanted != c.configuration {
		if c.Analyzer, err = analysis.New(now, wanted); err != nil {
			return nil, err
		}
		c.catalog, c.configuration = now, wanted
		c.Notice = func(message *pgerr.Error) { notice(site.Session, message) }
	}
	return args, nil
}

type analyzeFunc func(*call, []vector.Value) (vector.Value, error)

// analyzing is the row of a function that uses the default configuration.
func analyzing(name string, result types.Type, f analyzeFunc, args ...types.Type) builtin.Function {
	return builtin.Scalar(name, result, builtin.PerRowWith(func() builtin.RowFunc {
		var c call
		return func(site *builtin.Site, args []vector.Value) (vector.Value, error) {
			args, err := c.start(site, args)
			if err != nil {
				return vector.Null, err
			}
			return f(&c, args)
		}
	}), args...).WithVolatility(builtin.Stable).WithCost(1000)
}

// registerConfigured registers such a function, and its twin that takes a configuration first.
func registerConfigured(f builtin.Function) {
	builtin.Register(f)
	if f.Args = append(builtin.Types{types.Regconfig}, f.Args...); f.Table == nil {
		f.Volatility = builtin.Immutable
	}
	builtin.Register(f)
}
