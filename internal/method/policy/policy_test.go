package policy

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestThompsonDrawsFromBeta(t *testing.T) {
	const n = 20_000
	r := rand.New(rand.NewPCG(1, 1))
	for _, a := range []Arm{{Prior: 0.01}, {Prior: 0.4}, {Prior: 0.2, Reward: 0.1, Pulls: 9}, {Prior: 0.3, Reward: 70, Pulls: 100}} {
		var sum, squares float64
		for range n {
			x := 1 / (1 + math.Exp(-thompson(&a, 0, r)))
			sum, squares = sum+x, squares+x*x
		}
		// Beta(α, β) has the moments α/s and α(α+1)/(s(s+1)), where s = α + β. A value
		// in 0..1 with mean m has a variance under m(1−m); four standard errors fail once in 16,000.
		alpha, s := a.Prior+a.Reward, float64(1+a.Pulls)
		for got, want := range map[float64]float64{sum / n: alpha / s, squares / n: alpha * (alpha + 1) / s / (s + 1)} {
			if math.Abs(got-want) > 4*math.Sqrt(want*(1-want)/n) {
				t.Errorf("%+v: a moment is %v, want %v", a, got, want)
			}
		}
	}
}

func TestUCBTriesEveryArmFirst(t *testing.T) {
	arms := []*Arm{{Reward: 1, Pulls: 1}, {Pending: 1}, {}}
	if got := ByName["ucb"].Choose(arms, 1, nil); !slices.Equal(got, []int{2}) {
		t.Errorf("chose %v", got)
	}
	// G + √(2·ln(t+1)/(1+pulls)) is 0.5 + √(2·2/4).
	if got := ucb(&Arm{Reward: 1.5, Pulls: 3}, 2, nil); got != 1.5 {
		t.Errorf("the bound is %v", got)
	}
}

func TestPoliciesFindTheBestArmsWithLessRegretThanUniform(t *testing.T) {
	const count, best, steps = 100, 5, 20_000
	rate := func(arm int) float64 {
		if arm%(count/best) == 7 {
			return 0.5
		}
		return 0.2 * float64(arm) / count
	}
	regrets := map[string]float64{}
	for name, p := range ByName {
		r, arms := rand.New(rand.NewPCG(2, 2)), make([]*Arm, count)
		for i := range arms {
			arms[i] = new(NewArm(r))
		}
		p.Play(arms, steps, r, func(arm int) float64 {
			if regrets[name] += 0.5 - rate(arm); r.Float64() < rate(arm) {
				return 1
			}
			return 0
		})
		var pulls int64
		for i, a := range arms {
			if pulls += a.Pulls; name != "uniform" && a.Pulls > 2*steps/count && (rate(i) != 0.5 || math.Abs(p.Value(a)-0.5) > 0.1) {
				t.Errorf("%s favoured arm %d: %+v", name, i, a)
			}
		}
		if pulls != steps {
			t.Errorf("%s pulled %d times", name, pulls)
		}
	}
	t.Log(regrets)
	if regrets["thompson"] > regrets["uniform"]/4 || regrets["ucb"] > regrets["uniform"]*0.6 {
		t.Errorf("regrets: %v", regrets)
	}
}
