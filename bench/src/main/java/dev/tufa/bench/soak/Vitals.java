package dev.tufa.bench.soak;

import com.google.common.io.MoreFiles;
import dev.tufa.bench.harness.Report;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Figures that are taken once a round, and are not to grow. */
final class Vitals {
  private static final double FLAT = 1.5;

  private final String span;
  private final Map<String, List<Double>> history = new LinkedHashMap<>();

  /** {@code span} says which rounds it is given. */
  Vitals(String span) {
    this.span = span;
  }

  static Map<String, Double> take(Plant plant, double refreshMillis, double pageMillis)
      throws IOException, InterruptedException {
    collectGarbage(plant.server.pid());
    List<String> metrics = plant.server.call("/metrics", null, Map.of()).lines().toList();
    Map<String, Double> figures = new TreeMap<>();
    figures.put("heap, MB", sum(metrics, "jvm_memory_used_bytes{area=\"heap\"") / 1e6);
    figures.put("threads", sum(metrics, "jvm_threads_live_threads "));
    figures.put("disk, MB", (double) bytes(plant) / 1e6);
    figures.put("a dashboard's refresh, ms", refreshMillis);
    figures.put("from a reading to its page, ms", pageMillis);
    figures.replaceAll((name, value) -> Math.rint(value * 10) / 10);
    return figures;
  }

  void add(Map<String, Double> figures) {
    figures.forEach(
        (name, value) -> history.computeIfAbsent(name, n -> new ArrayList<>()).add(value));
  }

  /** Compares the later half of the rounds with the earlier. */
  void report(Report report) {
    history.forEach(
        (name, values) -> {
          int half = values.size() / 2;
          if (half > 0) {
            double early = mean(values.subList(0, half));
            double late = mean(values.subList(values.size() - half, values.size()));
            report.bounded(
                "Soak, %s: %s: from %.1f to %.1f, growth".formatted(span, name, early, late),
                late / early,
                FLAT);
          }
        });
  }

  private static double mean(List<Double> values) {
    return values.stream().mapToDouble(Double::doubleValue).average().orElseThrow();
  }

  private static void collectGarbage(long pid) throws IOException, InterruptedException {
    String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
    Process process =
        new ProcessBuilder(jcmd, Long.toString(pid), "GC.run")
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    if (process.waitFor() != 0) {
      throw new IOException("jcmd could not have the server collect its garbage");
    }
  }

  private static double sum(List<String> metrics, String prefix) {
    return metrics.stream()
        .filter(line -> line.startsWith(prefix))
        .map(line -> Double.valueOf(line.substring(line.lastIndexOf(' ') + 1)))
        .reduce(Double::sum)
        .orElseThrow();
  }

  /** What sinks have written is the user's, and no retention covers it. */
  private static long bytes(Plant plant) {
    long bytes = 0;
    for (Path file : MoreFiles.fileTraverser().breadthFirst(plant.server.folder())) {
      bytes += file.startsWith(plant.data().resolve("files")) ? 0 : file.toFile().length();
    }
    return bytes;
  }
}
