package routines

import (
	"slices"
	"weak"

	"github.com/tributarydb/tributary/exec/internal/routine"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/types"
)

// InstanceCache keeps a session's compiled routines between calls, with their plans.
type InstanceCache struct {
	// idle is weak, as an instance keeps the largest values that it has held.
	idle weak.Pointer[idleRoutines]
}

var (
	maxIdleRoutines  = threshold.Of(1024, 12)
	maxIdleInstances = threshold.Of(32, 1)
)

type idleRoutines struct{ byOID map[types.OID]*Idle }

// Idle keeps the instances of one definition of a routine between calls.
type Idle struct {
	*catalog.Routine
	instances []shapedInstance
	// Its settings made generation out of outerGeneration, so its plans outlast a call.
	OuterGeneration, Generation uint64
}

type shapedInstance struct {
	routine.Instance
	shape routine.Shape
}

// For returns the entry for a routine, which is empty if its definition has changed.
func (r *InstanceCache) For(definition *catalog.Routine) *Idle {
	all := r.idle.Value()
	if all == nil || len(all.byOID) > maxIdleRoutines {
		all = &idleRoutines{map[types.OID]*Idle{}}
		r.idle = weak.Make(all)
	}
	idle := all.byOID[definition.OID]
	if idle == nil || idle.Routine != definition {
		idle = &Idle{Routine: definition}
		all.byOID[definition.OID] = idle
	}
	return idle
}

// Take removes and returns an instance for a call, or returns nil.
func (idle *Idle) Take(shape routine.Shape) routine.Instance {
	for i, kept := range slices.Backward(idle.instances) {
		if kept.shape.Trigger == shape.Trigger && routine.SameType(kept.shape.Returns, shape.Returns) &&
			slices.EqualFunc(kept.shape.Args, shape.Args, routine.SameType) {
			idle.instances = slices.Delete(idle.instances, i, i+1)
			if kept.Current() {
				return kept.Instance
			}
			break
		}
	}
	return nil
}

// Put keeps an instance whose call has ended.
func (idle *Idle) Put(shape routine.Shape, instance routine.Instance) {
	if idle.instances = append(idle.instances, shapedInstance{instance, shape}); len(idle.instances) > maxIdleInstances {
		idle.instances = slices.Delete(idle.instances, 0, 1)
	}
}
