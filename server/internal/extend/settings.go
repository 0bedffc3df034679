package extend

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/server/testbed"
	"github.com/tributarydb/tributary/sql/settings"
)

func declare(given []testbed.Setting) (declared []*settings.Definition, err error) {
	for _, s := range given {
		if s.Min == 0 && s.Max == 0 {
			s.Min, s.Max = -math.MaxFloat64, math.MaxFloat64
		}
		d, err := settings.Declare(s.Name, s.Type, s.Default, s.Description, s.Min, s.Max)
		if err != nil {
			return nil, err
		} else if slices.ContainsFunc(declared, func(other *settings.Definition) bool { return strings.EqualFold(other.Name, d.Name) }) {
			return nil, fmt.Errorf("setting %q is given twice", s.Name)
		}
		declared = append(declared, d)
	}
	return declared, nil
}

// values implements testbed.Settings. Its panics are an extension's mistakes, and fail a statement like any other.
type values struct{ of *settings.Values }

func (v values) definition(name string, kinds ...string) *settings.Definition {
	d, known := v.of.Lookup(name)
	if !known {
		panic(settings.ErrUnknown(name))
	} else if !slices.Contains(kinds, d.Type) {
		panic(fmt.Sprintf("setting %q has the type %s", name, d.Type))
	}
	return d
}

func (v values) Text(name string) string {
	text, err := v.of.Show(name)
	if err != nil {
		panic(err)
	}
	return text
}

func (v values) Number(name string) float64 {
	n, _ := strconv.ParseFloat(v.definition(name, "integer", "real").InUnits(v.of), 64) // it was parsed when it was set
	return n
}

func (v values) Bool(name string) bool { return v.definition(name, "bool").InUnits(v.of) == "on" }

// resources implements testbed.Resources.
type resources struct {
	values
	*operator.Resources
}

func lend(r *operator.Resources) resources { return resources{values{r.Settings()}, r} }

func (r resources) NewSpill() testbed.Spill { return r.Resources.NewSpill() }
