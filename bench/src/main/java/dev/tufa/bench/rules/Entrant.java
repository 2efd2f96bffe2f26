package dev.tufa.bench.rules;

import static java.util.Objects.requireNonNull;

import dev.tufa.bench.harness.Fork;
import dev.tufa.bench.workload.Contender;
import dev.tufa.bench.workload.Events;
import dev.tufa.bench.workload.Setting;
import dev.tufa.bench.workload.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The engines that run the workloads. */
public enum Entrant {
  TUFA("Tufa", "tufa.TufaLive", "tufa.TufaHistory"),
  ESPER("Esper", "esper.Esper", null),
  FLINK("Flink SQL", "peers.FlinkSql", null),
  DUCKDB("DuckDB", null, "peers.DuckDb"),
  QUESTDB("QuestDB", null, "peers.QuestDb"),
  CALCITE("stock Calcite", "peers.StockCalcite", "peers.StockCalcite");

  private final String label;
  private final @Nullable String liveClass;
  private final @Nullable String historyClass;

  Entrant(String label, @Nullable String liveClass, @Nullable String historyClass) {
    this.label = label;
    this.liveClass = liveClass;
    this.historyClass = historyClass;
  }

  public String label() {
    return label;
  }

  /** Classes go by name, because only an engine's own JVM has all that it needs. */
  private @Nullable String className(Setting path) {
    String name =
        switch (path) {
          case SERVED -> this == TUFA ? "tufa.TufaServed" : liveClass;
          case LIVE -> liveClass;
          case ON_DISK ->
              this == TUFA
                  ? "tufa.TufaOnDisk"
                  : this == DUCKDB ? "peers.DuckDb$InFile" : historyClass;
          case HISTORY -> historyClass;
        };
    return name == null ? null : "dev.tufa.bench." + name;
  }

  /** Whether the engine serves this path, and is part of this build. */
  public boolean serves(Setting path) {
    boolean built =
        this != ESPER || System.getProperty("java.class.path").contains("esper-runtime");
    return built && className(path) != null;
  }

  /** A contender for this JVM, which suits every engine but Flink. */
  Contender newContender(Setting path) throws ReflectiveOperationException {
    return Trials.contender(requireNonNull(className(path)));
  }

  /** Events a second, in millions, by the name of each workload that the engine can run. */
  Map<String, Double> measure(
      Setting path, Events.Shape shape, int events, List<Workload> workloads)
      throws IOException, InterruptedException {
    List<String> arguments = new ArrayList<>();
    arguments.addAll(List.of(requireNonNull(className(path)), shape.name(), "" + events));
    workloads.forEach(workload -> arguments.add(workload.name()));
    return Fork.run(Trials.class, ownJars(), arguments);
  }

  /** What goes at the front of the class path of the engine's JVM. */
  public String ownJars() throws IOException {
    return this == FLINK ? Files.readString(Paths.get("bench", "target", "flink-classpath")) : "";
  }
}
