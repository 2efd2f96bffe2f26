package dev.tufa.bench.esper;

import static java.util.stream.Collectors.joining;

import com.espertech.esper.common.client.EPCompiled;
import com.espertech.esper.common.client.EventSender;
import com.espertech.esper.common.client.configuration.Configuration;
import com.espertech.esper.compiler.client.CompilerArguments;
import com.espertech.esper.compiler.client.EPCompilerProvider;
import com.espertech.esper.runtime.client.EPEventService;
import com.espertech.esper.runtime.client.EPRuntime;
import com.espertech.esper.runtime.client.EPRuntimeProvider;
import com.espertech.esper.runtime.client.EPStatement;
import com.google.common.primitives.Ints;
import dev.tufa.bench.workload.Answer;
import dev.tufa.bench.workload.Contender;
import dev.tufa.bench.workload.Events;
import dev.tufa.bench.workload.LiveQueries;
import dev.tufa.bench.workload.Workload;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Esper with plain objects, a sender and subscribers, and no timer, locks or order keeping. The
 * faster of two forms counts: one runtime, and one on each core with the keys divided.
 */
public final class Esper implements Contender, LiveQueries {
  private static final long CLOCK_MILLIS = 1000;

  private final Map<String, EPCompiled> compiled = new HashMap<>();

  /** One event. */
  public static final class Reading {
    private final long time;
    private final String key;
    private final double value;

    Reading(long time, String key, double value) {
      this.time = time;
      this.key = key;
      this.value = value;
    }

    public long getT() {
      return time;
    }

    public String getK() {
      return key;
    }

    public double getV() {
      return value;
    }

    /** The value, for input that has NULLs. */
    public @Nullable Double getNullable() {
      return Double.isNaN(value) ? null : value;
    }
  }

  /** Takes results. */
  public record Subscriber(Answer answer) {
    public void update(long time, String key) {
      answer.add(time, key);
    }
  }

  @Override
  public boolean supports(Workload workload) {
    return workload != Workload.W7;
  }

  private static String statements(Workload workload) {
    return switch (workload) {
      case W1 -> "select t, k from Reading(v > 80)";
      case W2 ->
          """
          create context Step start @now end after 10 seconds;
          context Step insert into Pane
            select current_timestamp as t, k, sum(v) as s, count(v) as n
            from Reading group by k output snapshot when terminated;
          select current_timestamp - 1000 as t, k from Pane#time(55 sec) group by k
          having sum(s) / sum(n) > 60 output snapshot at (*, *, *, *, *, [1, 11, 21, 31, 41, 51])""";
      case W3 ->
          """
          select t, k from Reading#groupwin(k)#length(101) group by k
          having count(v) > 2 and v > (sum(v) - v) / (count(v) - 1) + 3 * Math.sqrt(
            (sum(v * v) - v * v - (sum(v) - v) * (sum(v) - v) / (count(v) - 1))
              / (count(v) - 2))""";
      case W4 ->
          "select t, k from Reading#groupwin(k)#length(100) group by k having v > median(v) + 20";
      case W5 ->
          """
          select t, k from Reading#ext_timed(t, 60001 msec) group by k
          having count(*, v > 80) >= 10""";
      case W6 ->
          """
          select c.t, c.k from pattern [every a=Reading(v > 80)
            -> (b=Reading(k = a.k, v < 45) -> c=Reading(k = a.k, v > 60))
              where timer:within(32 seconds)]
          where c.t - a.t <= 30000""";
      case W7 -> throw new IllegalArgumentException(workload.name());
    };
  }

  @Override
  public long run(Workload workload, Events events, Answer answer) throws Exception {
    boolean hasNulls =
        IntStream.range(0, events.count()).anyMatch(i -> Double.isNaN(events.value(i)));
    String text = statements(workload);
    boolean clocked = workload == Workload.W2 || workload == Workload.W6;
    return run(hasNulls ? text.replaceAll("\\bv\\b", "nullable") : text, clocked, events, answer);
  }

  @Override
  public long run(String query, Events events, Answer answer) throws Exception {
    return run(query, false, events, answer);
  }

  @Override
  public long runLimits(double[] limits, int frameRows, Events events, Answer answer)
      throws Exception {
    String rule =
        frameRows == 1
            ? "select t, k from Reading(v > %2$s)"
            : "select t, k from Reading#groupwin(k)#length(%1$d) group by k"
                + " having count(*) = %1$d and avg(v) > %2$s";
    String text =
        Arrays.stream(limits)
            .mapToObj(limit -> rule.formatted(frameRows, limit))
            .collect(joining(";\n"));
    return run(text, false, events, answer);
  }

  private long run(String text, boolean clocked, Events events, Answer answer) throws Exception {
    long alone = run(text, clocked, events, answer, 1);
    Answer shared = answer.blank();
    long together = run(text, clocked, events, shared, Runtime.getRuntime().availableProcessors());
    answer.check(shared, "Esper on every core");
    return Math.min(alone, together);
  }

  private long run(String text, boolean clocked, Events events, Answer answer, int cores)
      throws Exception {
    Configuration configuration = configuration();
    EPCompiled module = compiled.get(text);
    if (module == null) {
      module = EPCompilerProvider.getCompiler().compile(text, new CompilerArguments(configuration));
      compiled.put(text, module);
    }
    int[] coreOf = shareKeys(events, cores);
    List<EPRuntime> runtimes = new ArrayList<>();
    List<Answer> parts = new ArrayList<>();
    try {
      for (int core = 0; core < cores; core++) {
        EPRuntime runtime = EPRuntimeProvider.getRuntime("bench" + core, configuration);
        runtimes.add(runtime);
        parts.add(answer.blank());
        runtime.getEventService().advanceTime(Events.START_MILLIS);
        for (EPStatement statement :
            runtime.getDeploymentService().deploy(module).getStatements()) {
          if (statement.getEventType().getPropertyNames().length == 2) {
            statement.setSubscriber(new Subscriber(parts.get(core)));
          }
        }
      }
      long began = System.nanoTime();
      IntStream.range(0, cores)
          .parallel()
          .forEach(
              core -> send(runtimes.get(core).getEventService(), clocked, events, coreOf, core));
      parts.forEach(answer::addAll);
      return System.nanoTime() - began;
    } finally {
      runtimes.forEach(EPRuntime::destroy);
    }
  }

  /** Each key goes to the core that has the fewest events so far. */
  private static int[] shareKeys(Events events, int cores) {
    int[] counts = new int[events.keyCount()];
    IntStream.range(0, events.count()).forEach(i -> counts[events.keyNumber(i)]++);
    int[] loads = new int[cores];
    int[] coreOf = new int[counts.length];
    for (int key = 0; key < counts.length; key++) {
      coreOf[key] = Ints.indexOf(loads, Ints.min(loads));
      loads[coreOf[key]] += counts[key];
    }
    return coreOf;
  }

  private static void send(
      EPEventService service, boolean clocked, Events events, int[] coreOf, int core) {
    EventSender sender = service.getEventSender("Reading");
    for (int i = 0; i < events.count(); i++) {
      if (clocked && i % CLOCK_MILLIS == 0) {
        service.advanceTime(events.time(i));
      }
      if (coreOf[events.keyNumber(i)] == core) {
        sender.sendEvent(new Reading(events.time(i), events.key(i), events.value(i)));
      }
    }
  }

  static Configuration configuration() {
    Configuration configuration = new Configuration();
    configuration.getCommon().addEventType("Reading", Reading.class);
    configuration.getCompiler().getByteCode().setAllowSubscriber(true);
    configuration.getRuntime().getExecution().setDisableLocking(true);
    var threading = configuration.getRuntime().getThreading();
    threading.setInternalTimerEnabled(false);
    threading.setListenerDispatchPreserveOrder(false);
    threading.setInsertIntoDispatchPreserveOrder(false);
    threading.setNamedWindowConsumerDispatchPreserveOrder(false);
    return configuration;
  }
}
