package dev.tufa.bench.soak;

import com.google.common.primitives.Ints;
import dev.tufa.bench.harness.Benchmark;
import dev.tufa.bench.harness.Choices;
import dev.tufa.bench.harness.Report;
import dev.tufa.bench.harness.Scratch;
import dev.tufa.bench.io.Program;
import dev.tufa.testing.servers.Mosquitto;
import java.time.Duration;

/** Runs a {@link Soak} for as many minutes as it is told, as in {@code soak=10}, or an hour. */
public final class SoakBenchmark implements Benchmark {
  private static final int MAX_MINUTES = 24 * 60;

  @Override
  public String name() {
    return "soak";
  }

  @Override
  public boolean runsByDefault() {
    return false;
  }

  @Override
  public Duration limit() {
    return Duration.ofMinutes(MAX_MINUTES).plusHours(1);
  }

  @Override
  public void run(Choices choices, Report report) throws Exception {
    Integer minutes =
        Ints.tryParse(choices.words().isEmpty() ? "60" : String.join(",", choices.words()));
    if (minutes == null || minutes < 1 || minutes > MAX_MINUTES) {
      throw new IllegalArgumentException(
          "A soak takes from 1 to " + MAX_MINUTES + " minutes, not " + choices.words());
    }
    try (Scratch scratch = Scratch.create();
        Mosquitto broker = new Mosquitto(scratch.folder());
        Program exporter = Program.nodeExporter();
        Pager pager = new Pager()) {
      // What the server leaves in its temporary folder then shows, and goes with it.
      Plant plant = new Plant(Program.tufa("-Xmx512m", "-Djava.io.tmpdir=FOLDER"));
      System.err.println("The server's folder, which a failure keeps: " + plant.server.folder());
      try {
        new Soak(plant, pager).run(broker, exporter, minutes, report);
      } finally {
        plant.server.stop();
        System.err.print(plant.server.output());
      }
      plant.close();
    }
  }
}
