package dev.tufa.bench.rules;

import dev.tufa.bench.harness.Benchmark;
import dev.tufa.bench.harness.Choices;
import dev.tufa.bench.harness.Report;
import dev.tufa.bench.harness.Rounds;
import dev.tufa.bench.workload.Events;
import dev.tufa.bench.workload.Setting;
import dev.tufa.bench.workload.Workload;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Every workload in one setting. Choices name workloads and engines. */
public abstract class RulesBenchmark implements Benchmark {
  private final Setting setting;
  private final String title;

  /** A client sends skewed keys to a durable server. */
  public static final class Served extends RulesBenchmark {
    public Served() {
      super(Setting.SERVED, "Served");
    }
  }

  /** The events are in files that have been opened again. */
  public static final class OnDisk extends RulesBenchmark {
    public OnDisk() {
      super(Setting.ON_DISK, "On disk");
    }
  }

  /** Events are appended while the rule runs. */
  public static final class Live extends RulesBenchmark {
    public Live() {
      super(Setting.LIVE, "Live");
    }
  }

  /** The events are there before the query starts. */
  public static final class History extends RulesBenchmark {
    public History() {
      super(Setting.HISTORY, "History");
    }
  }

  private RulesBenchmark(Setting setting, String title) {
    this.setting = setting;
    this.title = title;
  }

  @Override
  public String name() {
    return title.toLowerCase(Locale.ROOT).replace(' ', '-');
  }

  @Override
  public void run(Choices choices, Report report) throws Exception {
    boolean served = setting == Setting.SERVED;
    if (served) {
      // A server is still compiling after the usual rounds. Its peer gets as many.
      System.setProperty(
          "bench.jvm",
          "-Dbench.millis="
              + Rounds.AT_LENGTH.toMillis()
              + " "
              + System.getProperty("bench.jvm", ""));
    }
    List<Workload> workloads =
        Stream.of(Workload.values()).filter(each -> !Double.isNaN(each.target(setting))).toList();
    // On all that is served, Flink SQL is several times slower than Esper: see the part `live`.
    List<Entrant> engines =
        served ? List.of(Entrant.TUFA, Entrant.ESPER) : List.of(Entrant.values());
    new Race(
            setting,
            served ? Events.Shape.SKEWED : Events.Shape.STANDARD,
            Events.USUAL_COUNT,
            choices.among(workloads))
        .run(
            choices.among(engines),
            title + " %s, M rows/s",
            workload -> workload.target(setting),
            report);
  }
}
