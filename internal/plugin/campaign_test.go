package plugin

import (
	"strings"

	"example.com/surrogate-operator/api/v1alpha1"
)

// campaign has a tenant of its own.
func (s session) campaign() {
	s.Tenant = s.NewTenant(s.t)
	s.expect(false, "status campaign/rod", "not found")
	c := s.NewCampaign(1, 1)
	c.Spec.Simulator.Command = []string{"sh", "-c", `echo first line; seq 1000; printf 'no \033[2Jlicence\n'; exit 2`}
	s.Surrogate.Spec.Suspend = true
	s.Create(s.Set, s.Surrogate, c.Campaign)
	c.AwaitReason(v1alpha1.ReasonSimulatorFailing, "")

	s.expect(true, "status campaign/rod", "waiting will not help", "exited with code 2", "1 of at most 1 (failed: 1",
		"What to do:", "logs -n "+s.Namespace+" campaign/rod")
	if log := s.expect(true, "logs campaign/rod", "first line", "licence"); strings.Contains(log, "\x1b") {
		s.t.Error("the log can steer the terminal")
	}
	s.expect(true, "logs campaign/rod --planner", "points=1")
	s.expect(false, "logs campaign/rod --tail 1", "--tail is for a Surrogate")
	s.expect(false, "logs campaign/rod --run 2", "has not finished")
	s.expect(false, "logs rod --run 1", "campaign/rod")
}
