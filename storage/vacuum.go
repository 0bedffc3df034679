package storage

import (
	"context"
	"log/slog"

	"github.com/tributarydb/tributary/storage/internal/kv"
)

// Vacuum folds every page of the heap now, as far as running transactions allow, and gives back the disk that this frees.
// If keep is not nil, it lists the table's columns, and pages are also rewritten without the others and without their deleted rows.
func (h *Heap) Vacuum(ctx context.Context, keep []ColumnID) error {
	if err := h.fold(ctx, keep); err != nil {
		return err
	} else if err := h.recount(ctx); err != nil || keep == nil && !h.footprint.Wasteful() {
		return err
	}
	return h.footprint.Compact(ctx)
}

func (h *Heap) fold(ctx context.Context, keep []ColumnID) error {
	horizon, pages := h.store.txns.Horizon(), h.Pages()
	removed := removedPages{}
	defer removed.unlink()
	for i := range pages.Len() {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		// A page that is idle may leave memory before the fold has it.
		for again := true; again; {
			p := h.page(pages.set.At(i))
			if p == nil {
				break
			}
			before := len(removed[h])
			if err := h.store.janitor.tidy(p, foldPlan{horizon, horizon.Now(), keep}, removed); err != nil {
				return err
			}
			p.mu.RLock()
			again = p.gone && len(removed[h]) == before && keep != nil
			p.mu.RUnlock()
		}
	}
	return nil
}

// VacuumIndex removes the entries that no snapshot needs. It gives back their disk if they are many, or if full.
func VacuumIndex(ctx context.Context, ix *Index, full bool) error {
	if err := ix.SweepAll(ctx); err != nil || !full && !ix.Footprint.Wasteful() {
		return err
	}
	return ix.Footprint.Compact(ctx)
}

// reclaim compacts the spill store, the heaps and the indexes that are much garbage.
func (s *Store) reclaim(ctx context.Context) {
	if err := s.spill.Tidy(ctx); err != nil && ctx.Err() == nil {
		slog.Error("storage: could not remove spilled row versions", "error", err)
	}
	var all []*kv.Footprint
	s.mu.Lock()
	for _, h := range s.heaps {
		all = append(all, h.footprint)
	}
	s.mu.Unlock()
	for _, ix := range s.indexes.All() {
		all = append(all, ix.Footprint)
	}
	for _, footprint := range all {
		if err := footprint.Reclaim(ctx); err != nil && ctx.Err() == nil {
			slog.Error("storage: could not compact", "error", err)
		}
	}
}

// Size is the disk that the heap takes. One that has only uncommitted rows takes a byte.
func (h *Heap) Size() (int64, error) {
	size, err := h.footprint.Size()
	return max(size, min(h.Rows(), 1)), err
}

// IndexSize is the disk that an index takes.
func (s *Store) IndexSize(id ID) (int64, error) { return s.indexes.Footprint(id).Size() }
