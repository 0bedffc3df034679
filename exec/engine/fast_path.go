package engine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tributarydb/tributary/exec/engine/internal/plancache"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// FunctionCall calls a function by its OID, as drivers do for large objects, and commits an implicit transaction. NULL is nil.
func (s *Session) FunctionCall(function uint32, argFormats []int16, args [][]byte, resultFormat int16) (result []byte, err error) {
	err = s.guard("", func() error {
		if s.begin(); s.tx.failed {
			return errFailedTransaction
		}
		binary, err := binaryFlags([]int16{resultFormat}, 1, "")
		if err != nil {
			return err
		}
		st, err := s.callOf(types.OID(function), len(args))
		if err != nil {
			return err
		}
		params, err := s.decodeParams(st, argFormats, args)
		if err != nil {
			return err
		}
		c, err := s.plans.PlanFor(st, params)
		if err != nil {
			return err
		}
		x, err := s.start(c, params, nil)
		if err != nil {
			return err
		}
		if _, err := s.finish(&x, func(b *vector.Batch) error {
			if v, t := b.Cols[0].Value(b.Rows[0]), c.Output[0].Type; !v.Null && binary != nil {
				result = t.AppendBinary([]byte{}, v)
			} else if !v.Null {
				result = t.AppendText([]byte{}, v, &s.format)
			}
			return nil
		}); err != nil {
			return err
		}
		return s.endImplicit()
	})
	return result, err
}

// callOf returns a query that calls a function with its parameters.
func (s *Session) callOf(function types.OID, args int) (*plancache.Statement, error) {
	names := s.Names()
	r := catalog.Get[*catalog.Routine](names.Catalog, function)
	if r == nil || !r.BuiltIn() {
		return nil, pgerr.Unsupported("the function call protocol for the function with OID %d", function)
	}
	if r.ReturnsSet || slices.ContainsFunc(r.Params, func(p catalog.Parameter) bool { return p.Mode != catalog.In }) {
		return nil, pgerr.New(pgerr.FeatureNotSupported, `cannot call function "%s" via fastpath interface`, r.Name)
	} else if args != len(r.Params) {
		return nil, pgerr.New(pgerr.ProtocolViolation, "function call message contains %d arguments but function requires %d", args, len(r.Params))
	}
	var list []string
	var paramTypes []types.Type
	for i, p := range r.Params {
		list, paramTypes = append(list, fmt.Sprint("$", i+1)), append(paramTypes, p.Type)
	}
	// The comment keeps overloads apart.
	return s.serverStatement(fmt.Sprintf("SELECT %s(%s) -- %d", names.SQLName(r), strings.Join(list, ", "), function), paramTypes)
}
