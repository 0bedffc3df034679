package flow

import (
	"github.com/tributarydb/tributary/exec/operator"
)

// eager is the built-in policy. It runs as many children as it may, reads them in rotation as their rows arrive,
// and works on a local one while none has any.
type eager struct {
	most int
	next int
}

// Choose implements operator.AppendPolicy.
func (p *eager) Choose(s operator.Schedule) int {
	children, room := s.Children(), p.most
	for i := range children {
		if c := &children[i]; !c.Local && c.State == operator.Running {
			room--
		}
	}
	local := operator.Wait
	for i := range children {
		switch c := &children[i]; {
		case c.Local && c.State != operator.Done && local == operator.Wait:
			local = i
		case !c.Local && c.State == operator.Waiting && room > 0:
			s.Start(i)
			room--
		}
	}
	for k := range children {
		if i := (p.next + k) % len(children); children[i].Rows > children[i].Read {
			p.next = i + 1
			return i
		}
	}
	return local
}
