package dev.tufa.bench.metrics;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/** Line protocol in the shape of Telegraf's: three tags, three floats and a counter. */
final class CpuLines {
  static final int CPUS = 8;
  private static final int LINES_A_REQUEST = 5000;
  private static final int STEP_MILLIS = 10_000;

  private CpuLines() {}

  /** In the last round, and only then, each host's first CPU has a negative {@code usage_idle}. */
  static Load load(int hosts, int rounds) {
    SplittableRandom random = new SplittableRandom(22);
    long start = System.currentTimeMillis() - (long) rounds * STEP_MILLIS;
    long[] switches = new long[hosts * CPUS];
    List<List<byte[]>> all = new ArrayList<>();
    StringBuilder lines = new StringBuilder();
    for (int round = 0; round < rounds; round++) {
      List<byte[]> requests = new ArrayList<>();
      for (int series = 0; series < switches.length; series++) {
        int host = series / CPUS;
        int user = random.nextInt(6000);
        int system = random.nextInt(2000);
        int idle = round == rounds - 1 && series % CPUS == 0 ? -100 : 10_000 - user - system;
        switches[series] += random.nextInt(100_000);
        long millis = start + (long) round * STEP_MILLIS + (long) host * STEP_MILLIS / hosts;
        lines.append("cpu,core=cpu").append(series % CPUS).append(",host=node-").append(host);
        lines
            .append(",region=region-")
            .append(host % 12)
            .append(" usage_user=")
            .append(user / 100.0);
        lines
            .append(",usage_system=")
            .append(system / 100.0)
            .append(",usage_idle=")
            .append(idle / 100.0);
        lines
            .append(",switches=")
            .append(switches[series])
            .append("i ")
            .append(millis)
            .append("000000\n");
        if ((series + 1) % LINES_A_REQUEST == 0 || series == switches.length - 1) {
          requests.add(lines.toString().getBytes(StandardCharsets.UTF_8));
          lines.setLength(0);
        }
      }
      all.add(requests);
    }
    return new Load("/api/v2/write", Map.of("Content-Type", "text/plain"), all, switches.length);
  }
}
