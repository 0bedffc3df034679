package settings

import (
	"io/fs"
	"math"
	"os"
	"path"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// machine is what the defaults follow.
type machine struct{ memory, cores int64 }

var thisMachine = sync.OnceValue(func() machine {
	total, err := memlimit.FromSystem()
	if err != nil {
		total = 512 * mB
	}
	return machine{int64(min(total, math.MaxInt64)), int64(runtime.GOMAXPROCS(0))}.confined(os.DirFS("/"))
})

func shareOfMemory(percent int64) string {
	return memory.format(min(max(thisMachine().memory/100*percent/mB, 1), 4*mB) * mB)
}

func cores() int { return int(thisMachine().cores) }

// confined returns what the process's cgroups, of either version, leave of a machine.
func (m machine) confined(root fs.FS) machine {
	// numbers returns the positive ones in a cgroup's files. "max" and -1 mean no limit.
	numbers := func(dir string, files ...string) (all []int64) {
		for _, file := range files {
			for _, word := range strings.Fields(readFile(root, path.Join(dir, file))) {
				if n, _ := strconv.ParseInt(word, 10, 64); n > 0 {
					all = append(all, n)
				}
			}
		}
		return all
	}
	for _, dir := range cgroupsOf(root, "memory") {
		m.memory = slices.Min(append(numbers(dir, "memory.max", "memory.limit_in_bytes"), m.memory))
	}
	for _, dir := range cgroupsOf(root, "cpu") {
		if share := numbers(dir, "cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us"); len(share) == 2 {
			m.cores = min(m.cores, (share[0]-1)/share[1]+1)
		}
	}
	return m
}

// cgroupsOf lists the directories of the process's cgroup for a controller, and of those above it that are mounted.
func cgroupsOf(root fs.FS, controller string) (dirs []string) {
	controls := func(list string) bool { return slices.Contains(strings.Split(list, ","), controller) }
	own := map[string]string{} // by type of file system
	for line := range strings.Lines(readFile(root, "proc/self/cgroup")) {
		if f := strings.SplitN(strings.TrimSpace(line), ":", 3); len(f) == 3 && f[1] == "" {
			own["cgroup2"] = f[2]
		} else if len(f) == 3 && controls(f[1]) {
			own["cgroup"] = f[2]
		}
	}
	for line := range strings.Lines(readFile(root, "proc/self/mountinfo")) {
		before, after, _ := strings.Cut(line, " - ")
		mount, system := strings.Fields(before), strings.Fields(after)
		if len(mount) < 5 || len(system) < 3 || own[system[0]] == "" || system[0] == "cgroup" && !controls(system[2]) {
			continue
		}
		// A container may have only its own part of the hierarchy mounted.
		below, within := strings.CutPrefix(own[system[0]]+"/", strings.TrimSuffix(mount[3], "/")+"/")
		if !within {
			continue
		}
		dirs = append(dirs, mount[4])
		for name := range strings.FieldsFuncSeq(below, func(r rune) bool { return r == '/' }) {
			dirs = append(dirs, path.Join(dirs[len(dirs)-1], name))
		}
	}
	return dirs
}

// readFile takes a file that cannot be read for an empty one.
func readFile(root fs.FS, name string) string {
	data, _ := fs.ReadFile(root, strings.TrimPrefix(name, "/"))
	return string(data)
}
