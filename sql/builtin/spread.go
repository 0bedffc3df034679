package builtin

import (
	"slices"
	"sync"

	"github.com/tributarydb/tributary/sql/vector"
)

// Spreading returns the form of a variadic function whose last argument is an array of all the repeated ones.
func Spreading(f *Function) *Function { return spreadForms()[f] }

var spreadForms = sync.OnceValue(func() map[*Function]*Function {
	forms := map[*Function]*Function{}
	for _, f := range All() {
		if f.Variadic && f.Impl != nil {
			form := *f
			form.Spreads, form.Impl = true, PerRowWith(func() RowFunc { return (&spreadCall{f: f}).call })
			forms[f] = &form
		}
	}
	return forms
})

// spreadCall keeps the kernel for the number of arguments that it last saw.
type spreadCall struct {
	f      *Function
	kernel Kernel
	args   []*vector.Vector
	out    *vector.Vector
}

func (s *spreadCall) call(site *Site, args []vector.Value) (vector.Value, error) {
	last := len(args) - 1
	values := slices.Concat(args[:last], ReadOrEmpty(args[last]).Elements)
	// Only format takes a NULL array as an empty one.
	if args[last].Null && s.f.Name != "format" || !s.f.CalledOnNull && slices.ContainsFunc(values, IsNull) {
		return vector.Null, nil
	}
	if s.kernel == nil || len(s.args) != len(values) {
		inner := *site
		inner.Args = slices.Concat(site.Args[:last], slices.Repeat(Types{site.Args[last].Element()}, len(values)-last))
		s.kernel, s.args, s.out = s.f.Impl(&inner), nil, vector.New(site.Result.Kind)
		for _, t := range inner.Args {
			s.args = append(s.args, vector.New(t.Kind))
		}
	}
	for i, v := range values {
		s.args[i].Fill(v, 1)
	}
	s.out.Reset(1)
	if err := s.kernel(s.out, s.args, vector.All(1)); err != nil {
		return vector.Null, err
	}
	return s.out.Value(0), nil
}
