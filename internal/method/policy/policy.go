// Package policy chooses the arms of a bandit. Its choices have the same bits on every CPU.
package policy

import (
	"math"
	"math/rand/v2"

	"github.com/drivel-go/drivel/internal/fmath"
)

// An Arm is what is known of one choice.
type Arm struct {
	// Prior is Thompson sampling's first α, above 0 and below 1. Its first β is 1 − α.
	Prior float64
	// Reward is the sum over Pulls of rewards in 0..1.
	Reward float64
	Pulls  int64
	// Pending pulls have been chosen, and their rewards are not in yet.
	Pending int64
}

// NewArm draws the prior that SMAB uses, from U(0, 0.5).
func NewArm(r *rand.Rand) Arm { return Arm{Prior: (1 - r.Float64()) / 2} }

// A Policy says which arms to pull.
type Policy struct {
	// urge is highest for the arm to pull next. logSteps is ln(t + 1).
	urge func(a *Arm, logSteps float64, r *rand.Rand) float64
	// Value estimates the mean reward of an arm that has been pulled.
	Value func(a *Arm) float64
}

// ByName holds the policies.
var ByName = map[string]*Policy{
	"thompson": {thompson, func(a *Arm) float64 { return (a.Prior + a.Reward) / float64(1+a.Pulls) }},
	"ucb":      {ucb, mean},
	"uniform":  {uniform, mean},
	Margin:     {uniform, mean},
}

// Margin names the policy that reads more than rewards. Package bandit has that, and here are only its first, even rounds.
const Margin = "margin"

func mean(a *Arm) float64 { return a.Reward / float64(max(1, a.Pulls)) }

// thompson is the log-odds of a Beta draw, which orders arms as the draw does and cannot underflow.
func thompson(a *Arm, _ float64, r *rand.Rand) float64 {
	return logGamma(r, a.Prior+a.Reward) - logGamma(r, 1-a.Prior+max(0, float64(a.Pulls)-a.Reward))
}

func ucb(a *Arm, logSteps float64, _ *rand.Rand) float64 {
	if a.Pulls+a.Pending == 0 {
		return math.Inf(1)
	}
	return mean(a) + math.Sqrt(2*logSteps/float64(1+a.Pulls+a.Pending))
}

func uniform(a *Arm, _ float64, _ *rand.Rand) float64 { return -float64(a.Pulls + a.Pending) }

// PullsPerDraw is how many arms one look at all of them chooses. One would cost
// a draw for every word at every step.
func PullsPerDraw(arms int) int { return max(1, arms/50) }

// Choose gives the indexes of the next PullsPerDraw arms, after so many steps.
func (p *Policy) Choose(arms []*Arm, steps int64, r *rand.Rand) []int {
	urges, logSteps := make([]float64, len(arms)), fmath.Log(float64(steps+1))
	for i, a := range arms {
		urges[i] = p.urge(a, logSteps, r)
	}
	return fmath.Largest(urges, PullsPerDraw(len(arms)))
}

// Play pulls arms so many times, and learns each reward at once.
func (p *Policy) Play(arms []*Arm, steps int64, r *rand.Rand, reward func(arm int) float64) {
	for step := int64(0); step < steps && len(arms) > 0; {
		chosen := p.Choose(arms, step, r)
		for _, i := range chosen[:min(int64(len(chosen)), steps-step)] {
			arms[i].Reward += reward(i)
			arms[i].Pulls++
			step++
		}
	}
}
