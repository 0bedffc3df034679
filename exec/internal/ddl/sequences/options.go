package sequences

import (
	"cmp"
	"math"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
)

// integerRange returns the limits of an integer type, or false for any other.
func integerRange(t types.Type) (low, high int64, ok bool) {
	switch {
	case t.Is(types.Int2):
		return math.MinInt16, math.MaxInt16, true
	case t.Is(types.Int4):
		return math.MinInt32, math.MaxInt32, true
	}
	return math.MinInt64, math.MaxInt64, t.Is(types.Int8)
}

// Options are the options of a sequence, by the parser's names.
type Options map[string]*pg.DefElem

// number reads an option into value. One that is given without a number, or is needed and not given, means fallback.
func (options Options) number(name string, value *int64, needed bool, fallback int64) error {
	switch option := options[name]; {
	case option != nil && option.Arg != nil:
		v, err := types.Int8.ParseText([]byte(syntax.OptionText(option)), &types.Format{})
		*value = v.Word
		return err
	case option != nil || needed:
		*value = fallback
	}
	return nil
}

// configure applies options to a sequence that is not in the catalog, and makes it one of type t.
// First must say where it stands, unless it is new.
func (options Options) configure(s *catalog.Sequence, t types.Type) error {
	low, high, ok := integerRange(t)
	if !ok {
		return command.ErrParameter("sequence type must be smallint, integer, or bigint")
	}
	isNew := s.Increment == 0
	if !isNew { // limits that were the old type's follow the type
		oldLow, oldHigh, _ := integerRange(s.Type)
		if s.Min == oldLow {
			s.Min = low
		}
		if s.Max == oldHigh {
			s.Max = high
		}
	}
	s.Type = t
	if cycle := options["cycle"]; cycle != nil {
		s.Cycle = syntax.OptionText(cycle) == "true"
	}
	if err := options.number("increment", &s.Increment, isNew, 1); err != nil {
		return err
	}
	usualMin, usualMax, origin := int64(1), high, &s.Min
	if s.Increment < 0 {
		usualMin, usualMax, origin = low, -1, &s.Max
	}
	if err := cmp.Or(options.number("maxvalue", &s.Max, isNew, usualMax), options.number("minvalue", &s.Min, isNew, usualMin)); err != nil {
		return err
	}
	if err := cmp.Or(options.number("start", &s.Start, isNew, *origin), options.number("cache", &s.Cache, isNew, 1)); err != nil {
		return err
	}
	s.FirstCalled = s.FirstCalled && options["restart"] == nil
	if err := options.number("restart", &s.First, isNew, s.Start); err != nil {
		return err
	}
	return checkSequence(s)
}

func checkSequence(s *catalog.Sequence) error {
	within := func(what string, value int64) error {
		switch {
		case value < s.Min:
			return command.ErrParameter("%s value (%d) cannot be less than MINVALUE (%d)", what, value, s.Min)
		case value > s.Max:
			return command.ErrParameter("%s value (%d) cannot be greater than MAXVALUE (%d)", what, value, s.Max)
		}
		return nil
	}
	switch low, high, _ := integerRange(s.Type); {
	case s.Increment == 0:
		return command.ErrParameter("INCREMENT must not be zero")
	case s.Max < low || s.Max > high:
		return command.ErrParameter("MAXVALUE (%d) is out of range for sequence data type %s", s.Max, s.Type)
	case s.Min < low || s.Min > high:
		return command.ErrParameter("MINVALUE (%d) is out of range for sequence data type %s", s.Min, s.Type)
	case s.Min >= s.Max:
		return command.ErrParameter("MINVALUE (%d) must be less than MAXVALUE (%d)", s.Min, s.Max)
	case s.Cache <= 0:
		return command.ErrParameter("CACHE (%d) must be greater than zero", s.Cache)
	}
	return cmp.Or(within("START", s.Start), within("RESTART", s.First))
}
