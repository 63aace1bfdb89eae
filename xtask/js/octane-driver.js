// Drives the Octane program in the same script. A failed check is an uncaught error, so the process fails.
var octaneDriver = (function (host) {
  var report = typeof print === "function" ? print : console.log;

  // zlib takes a host that is no browser for d8, and looks these up as it loads.
  if (typeof print !== "function") host.print = report;
  if (typeof read !== "function") host.read = undefined;

  return {
    measure: function () {
      BenchmarkSuite.RunSuites({
        NotifyResult: function (name, score) {
          report(name + ": " + score);
        },
        NotifyError: function (name, error) {
          report(name + " failed");
          throw error;
        },
      });
    },

    check: function (iterations) {
      var suite = BenchmarkSuite.suites[0];
      BenchmarkSuite.ResetRNG();
      for (var i = 0; i < suite.benchmarks.length; i++) {
        var benchmark = suite.benchmarks[i];
        benchmark.Setup();
        for (var turn = 0; turn < iterations; turn++) benchmark.run();
        benchmark.TearDown();
      }
      report("ok");
    },
  };
})(this);
