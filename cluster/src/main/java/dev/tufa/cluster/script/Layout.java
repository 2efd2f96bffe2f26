package dev.tufa.cluster.script;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tufa.adapter.catalog.Listing;
import dev.tufa.adapter.plan.Section;
import dev.tufa.adapter.rule.Derived;
import dev.tufa.cluster.exchange.Route;
import dev.tufa.connectors.catalog.Declared;
import dev.tufa.connectors.kafka.KafkaSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The tasks that run a script, and how rows travel among them. */
public final class Layout {
  private final Script script;
  private final int parallelism;
  private final List<Task> tasks = new ArrayList<>();

  /** By the name of a stream or a rule, the tasks that give its rows. */
  private final Map<String, List<Task>> producers = new HashMap<>();

  private int senders;

  Layout(Script script, ScriptCatalog catalog, int parallelism) {
    this.script = script;
    this.parallelism = parallelism;
    Map<Listing, List<Task>> sinks = new LinkedHashMap<>();
    List<Listing> rejected = catalog.scope().dependants(Script.REJECTED);
    for (Listing listing : catalog.scope().listings()) {
      if (listing.object() instanceof Declared.Output sink && !rejected.contains(listing)) {
        sinks.put(listing, producersOf(catalog, sink.stream()));
      }
    }
    rejected.forEach(listing -> sinks.put(listing, List.copyOf(tasks)));
    sinks.forEach((listing, inputs) -> addSink(catalog, listing, inputs));
  }

  public Script script() {
    return script;
  }

  /** Each after its inputs. */
  public List<Task> tasks() {
    return tasks;
  }

  /** The distinct ways in which a task's rows are sent on. */
  public List<Route> routesFrom(Task producer) {
    return tasks.stream()
        .filter(task -> task.inputs().contains(producer))
        .map(Task::intake)
        .distinct()
        .toList();
  }

  private List<Task> producersOf(ScriptCatalog catalog, String name) {
    List<Task> known = producers.get(name);
    if (known == null) {
      Listing listing = catalog.listing(name);
      known =
          listing.object() instanceof Derived
              ? addRule(catalog, listing)
              : addSources(catalog, listing);
      producers.put(name, known);
    }
    return known;
  }

  private List<Task> addSources(ScriptCatalog catalog, Listing stream) {
    List<Task> sources = new ArrayList<>();
    for (Listing listing : catalog.scope().dependants(stream.name())) {
      if (listing.object() instanceof Declared.Input input) {
        int copies = ((KafkaSource) input.source()).merges() ? 1 : parallelism;
        sources.add(add(Task.Kind.SOURCE, listing, 0, "", "", Route.anywhere(copies), List.of()));
      }
    }
    if (sources.isEmpty()) {
      throw Refusals.refusal(
          "Nothing fills the %s. Add CREATE SOURCE ... INTO %s WITH (type = 'kafka', ...).",
          stream.describe(), stream.name());
    }
    return sources;
  }

  private List<Task> addRule(ScriptCatalog catalog, Listing rule) {
    List<Task> inputs =
        catalog.rule(rule.name()).query().program().inputs().stream()
            .flatMap(stream -> producersOf(catalog, stream.name()).stream())
            .toList();
    String fingerprint = Definitions.fingerprint(catalog.scope(), rule);
    List<Section> sections = catalog.sections(rule.name());
    for (int i = 0; i < sections.size(); i++) {
      Section section = sections.get(i);
      Route route = Route.byKey(section.routing(), parallelism);
      String note = " by " + String.join(", ", section.input().select(section.routing()).names());
      if (section.routing().isEmpty()) {
        route = Route.anywhere(section.hasState() ? 1 : parallelism);
        note = section.hasState() ? " undivided" : "";
      }
      inputs =
          List.of(
              add(
                  Task.Kind.RULE,
                  rule,
                  i,
                  note,
                  fingerprint + " " + section.routing(),
                  route,
                  inputs));
    }
    return inputs;
  }

  private void addSink(ScriptCatalog catalog, Listing listing, List<Task> inputs) {
    Declared.Output sink = catalog.sink(listing.name());
    // Rows that wait in a savepoint fit only these columns, and a position only this target.
    String target = sink.sinks().apply("").address() + catalog.schema(sink.stream());
    Route route = sink.stream().equals(Script.REJECTED) ? Route.REJECTED : Route.TO_SINK;
    add(Task.Kind.SINK, listing, 0, "", target, route, inputs);
  }

  @CanIgnoreReturnValue
  private Task add(
      Task.Kind kind,
      Listing listing,
      int section,
      String note,
      String meaning,
      Route intake,
      List<Task> inputs) {
    String uid = listing.describe().toLowerCase(Locale.ROOT) + " " + section + " " + meaning;
    Task task =
        new Task(
            kind,
            listing.name(),
            section,
            listing.describe() + note,
            uid,
            intake.receivers(),
            senders,
            intake,
            inputs);
    senders += task.parallelism();
    tasks.add(task);
    return task;
  }
}
