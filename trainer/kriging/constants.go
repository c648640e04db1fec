package kriging

// These were chosen on the development suites of bench/accuracy, smooth and rough.

// Sizes.
const (
	// The hyperparameters are learned from at most mostSamples, in blocks of at most blockSize, and
	// from a field's first mostModes.
	mostSamples, blockSize, mostModes = 1280, 400, 8
	// Past mostExact samples, a process has only sparseCentres, which makes its cost linear in the samples.
	mostExact, sparseCentres = 2048, 1536
	// Only the inputs that matter most have a feature.
	mostInputs            = 32
	mostRidges, mostSteps = 2, 4
	// pieces is the number of slopes in a warp.
	pieces = 6
)

// A structure is kept if it raises the log evidence by its price. A ridge's and the warps' are for each input.
const transformPrice, gaussianPrice, ridgePrice, warpPrice, stepPrice = 3, 5, 1, 0.5, 10

// The optimiser takes at most mostIterations, renews its Hessian every so many, and moves no
// parameter by more than longestStep.
const mostIterations, renewal, longestStep = 18, 6, 2

// After patience iterations, it gives up on a structure if optimism times a step's
// promised gain would not pay its price.
const patience, optimism = 2, 6

// The priors' deviations: between the inputs' log lengths in each form, between the log odds of their shares,
// and between the log slopes of a warp's pieces. Those slopes have Student's t distribution.
const radialPooling, productPooling, sharePooling, turnDeviation, turnFreedom = 1.5, 1, 4, 0.3, 3

// A ridge's weight above smallWeight costs about sparsity times the log of their squared ratio.
const smallWeight, sparsity = 0.01, 0.5

// leastNugget keeps the covariance well above its rounding errors, and maxRate limits the log of a warp's slope.
const leastNugget, maxRate = 1e-11, 8

// A scalar's prediction may always pass the samples' range by half of it.
const leastReach = 1.5
