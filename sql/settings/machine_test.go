package settings

import (
	"testing"
	"testing/fstest"
)

func TestCgroupsConfineTheMachine(t *testing.T) {
	const (
		self, mounts, dir = "proc/self/cgroup", "proc/self/mountinfo", "sys/fs/cgroup/"

		other = "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
		v2    = other + "30 22 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n"
	)
	v1 := func(root string) string {
		return other + "31 22 0:27 " + root + " /sys/fs/cgroup/memory rw - cgroup cgroup rw,memory\n" +
			"32 22 0:28 " + root + " /sys/fs/cgroup/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct\n" +
			"33 22 0:29 / /sys/fs/cgroup/unified rw - cgroup2 cgroup2 rw\n"
	}
	whole := machine{16 * gB, 8}
	for name, c := range map[string]struct {
		files map[string]string
		want  machine
	}{
		"no cgroups": {nil, whole},
		"v2, in a namespace": {map[string]string{
			self: "0::/\n", mounts: v2, dir + "memory.max": "1073741824\n", dir + "cpu.max": "150000 100000\n",
		}, machine{gB, 2}},
		"v2, unlimited": {map[string]string{
			self: "0::/a\n", mounts: v2, dir + "a/memory.max": "max\n", dir + "a/cpu.max": "max 100000\n",
		}, whole},
		"v2, more than there is": {map[string]string{
			self: "0::/a\n", mounts: v2, dir + "a/memory.max": "68719476736\n", dir + "a/cpu.max": "6400000 100000\n",
		}, whole},
		"v2, nested": {map[string]string{
			self: "0::/a/b/c\n", mounts: v2,
			dir + "a/memory.max": "2147483648\n", dir + "a/b/memory.max": "4294967296\n", dir + "a/b/c/memory.max": "max\n",
			dir + "a/cpu.max": "max 100000\n", dir + "a/b/cpu.max": "50000 100000\n", dir + "a/b/c/cpu.max": "400000 100000\n",
			dir + "a/sibling/memory.max": "4096\n",
		}, machine{2 * gB, 1}},
		"v1, with only its own part mounted": {map[string]string{
			self: "5:cpuset:/\n4:cpu,cpuacct:/docker/x\n3:memory:/docker/x\n0::/\n", mounts: v1("/docker/x"),
			dir + "memory/memory.limit_in_bytes": "1073741824\n",
			dir + "cpu,cpuacct/cpu.cfs_quota_us": "300000\n", dir + "cpu,cpuacct/cpu.cfs_period_us": "100000\n",
		}, machine{gB, 3}},
		"v1, nested": {map[string]string{
			self: "4:cpu,cpuacct:/a\n3:memory:/a/b\n", mounts: v1("/"),
			dir + "memory/a/memory.limit_in_bytes": "1073741824\n", dir + "memory/a/b/memory.limit_in_bytes": "9223372036854771712\n",
			dir + "cpu,cpuacct/a/cpu.cfs_quota_us": "-1\n", dir + "cpu,cpuacct/a/cpu.cfs_period_us": "100000\n",
		}, machine{gB, 8}},
		"v1, with another's part mounted": {map[string]string{
			self: "3:memory:/docker/xy\n", mounts: v1("/docker/x"), dir + "memory/memory.limit_in_bytes": "1073741824\n",
		}, whole},
		"malformed": {map[string]string{self: "0\n0::/\n", mounts: "1 - \n" + v2, dir + "memory.max": "lots", dir + "cpu.max": "1 0"}, whole},
	} {
		root := fstest.MapFS{}
		for file, text := range c.files {
			root[file] = &fstest.MapFile{Data: []byte(text)}
		}
		if got := whole.confined(root); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}
