package kernel

import (
	"os"
	"sync/atomic"

	"golang.org/x/sys/cpu"
)

// Level is a set of vector instructions that the kernels may use.
type Level int32

// The levels, each of which includes those before it.
const (
	Portable Level = iota
	AVX2
	AVX512
)

var active atomic.Int32

func init() {
	SetLevel(levelNamed(os.Getenv("VOLLEY_SIMD")))
}

// levelNamed returns the highest level that a value of VOLLEY_SIMD allows.
func levelNamed(name string) Level {
	switch name {
	case "off":
		return Portable
	case "avx2":
		return AVX2
	}
	return AVX512
}

// CurrentLevel is the level that the kernels use now.
func CurrentLevel() Level { return Level(active.Load()) }

// SetLevel makes all kernels use l, or the best level below it that the CPU
// has. Results are the same at every level, so it may be called at any time.
func SetLevel(l Level) (previous Level) {
	return Level(active.Swap(int32(max(Portable, min(l, cpuLevel())))))
}

func (l Level) String() string {
	switch l {
	case AVX2:
		return "AVX2"
	case AVX512:
		return "AVX-512"
	}
	return "portable"
}

// cpuLevel asks for VBMI2 along with AVX-512, which also leaves out the early
// processors that slow their clock for 512-bit instructions.
func cpuLevel() Level {
	x := &cpu.X86
	switch {
	case !x.HasAVX2 || !x.HasBMI1 || !x.HasPOPCNT:
		return Portable
	case !x.HasAVX512F || !x.HasAVX512BW || !x.HasAVX512DQ || !x.HasAVX512VL || !x.HasAVX512VBMI || !x.HasAVX512VBMI2:
		return AVX2
	}
	return AVX512
}
