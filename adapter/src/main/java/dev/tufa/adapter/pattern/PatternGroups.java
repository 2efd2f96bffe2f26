package dev.tufa.adapter.pattern;

import static java.util.Objects.requireNonNull;

import dev.tufa.adapter.catalog.StorageOptions;
import dev.tufa.adapter.parse.WithClause;
import dev.tufa.adapter.plan.Plan;
import dev.tufa.adapter.rule.RuleProgram;
import dev.tufa.storage.job.Job;
import dev.tufa.storage.job.JobGroup;
import dev.tufa.storage.job.JobOptions;
import dev.tufa.storage.log.StreamLog;
import dev.tufa.storage.store.CatalogEntry;
import dev.tufa.storage.store.Definition;
import dev.tufa.storage.store.LogSpec;
import dev.tufa.storage.store.Revision;
import dev.tufa.storage.store.Store;
import dev.tufa.streaming.pattern.PatternDefinition;
import dev.tufa.streaming.pattern.PatternMatcher;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * An engine's patterns, by the matcher that they share. Each matcher runs in the job of a hidden
 * entry of the store, which lasts as long as it has patterns. Changed under the catalog's lock.
 */
final class PatternGroups {
  private static final String KIND = "PATTERN GROUP";
  private static final String IDENTITY = "identity";
  private final Map<String, Group> groups = new HashMap<>();

  /** Matchers that go on from a snapshot, and so start only when they have all their patterns. */
  private final Set<Group> waiting = new LinkedHashSet<>();

  /** The patterns of one matcher. */
  final class Group {
    private final Store store;
    private final CatalogEntry entry;
    private final PatternInput input;
    private final JobGroup<MatcherPipeline> jobs;
    private final Map<Integer, PatternDefinition> definitions = new ConcurrentHashMap<>();

    /** The same trees as run, for describing them without holding up the job. */
    private final PatternMatcher outline;

    private Group(Store store, CatalogEntry entry, PatternInput input) {
      this.store = store;
      this.entry = entry;
      this.input = input;
      outline = new PatternMatcher(input.settings());
      jobs = new JobGroup<>(store.job(entry), this::newPipeline);
    }

    private MatcherPipeline newPipeline(IntList members) {
      Map<Integer, PatternDefinition> chosen = new LinkedHashMap<>();
      members
          .intStream()
          .forEach(number -> chosen.put(number, requireNonNull(definitions.get(number))));
      return new MatcherPipeline(input, chosen, Runtime.getRuntime().availableProcessors());
    }

    void add(
        int number, PatternDefinition definition, Job job, String fingerprint, JobOptions options) {
      synchronized (this) {
        definitions.put(number, definition);
        outline.add(number, definition);
      }
      jobs.add(number, job, fingerprint, options);
      if (definitions.size() == 1 && !waiting.contains(this)) {
        start();
      }
    }

    private void start() {
      jobs.start(StorageOptions.job(StorageOptions.altered(entry), input.jobOptions()));
    }

    /** The matcher has one set of limits, so a change to one pattern's is a change to all. */
    void change(WithClause changes) {
      StorageOptions.save(store, entry, changes);
      Job leader = store.job(entry);
      leader.configure(StorageOptions.job(changes, leader.options()));
    }

    /** It does not change with the text of the query, and no new pattern has it. */
    String lastingIdentity() {
      return "matcher " + entry.id();
    }

    Revision succession() {
      Definition definition = store.latest(entry).definition();
      Map<String, String> properties = new LinkedHashMap<>(definition.properties());
      properties.put(IDENTITY, identityOn(store.job(entry).source(), lastingIdentity()));
      return new Revision(entry, definition.withProperties(properties), null, null);
    }

    /** Leaves the entry to the group that is about to be made. */
    void retire() {
      groups.values().remove(this);
    }

    void resume() {
      Job leader = store.job(entry);
      leader.configure(leader.options());
    }

    void remove(int number) {
      synchronized (this) {
        definitions.remove(number);
        outline.remove(number);
      }
      if (definitions.isEmpty()) {
        groups.remove(identityOf(entry));
        store.drop(entry);
      }
    }

    synchronized String explain(int number) {
      return definitions.containsKey(number) ? outline.explain(number) : "";
    }

    synchronized PatternMatcher.Sharing sharing(int number) {
      return definitions.containsKey(number)
          ? outline.sharing(number)
          : new PatternMatcher.Sharing(0, 0);
    }
  }

  /**
   * The plan that running patterns have for a query. One that joins a table is not given out, since
   * each rule sees the table from its own creation on.
   */
  Optional<RuleProgram> planned(String sql, List<Integer> keys, String version) {
    return groups.values().stream()
        .map(group -> group.input)
        .filter(
            input -> input.rows().sql().equals(sql) && input.settings().keyColumns().equals(keys))
        .filter(input -> input.version().equals(version))
        .map(PatternInput::rows)
        .filter(rows -> rows.program().parts().stream().noneMatch(Plan.Lookup.class::isInstance))
        .findAny();
  }

  /**
   * A pattern that {@code isRestored} looks for its stored matcher, which then waits to be started.
   */
  Group groupFor(Store store, PatternInput input, StreamLog source, boolean isRestored) {
    return groups.computeIfAbsent(
        identityOn(source, input.identity()),
        identity -> {
          Optional<CatalogEntry> stored =
              hiddenEntries(store)
                  .filter(entry -> isRestored && identity.equals(identityOf(entry)))
                  .findFirst();
          Group group =
              new Group(
                  store, stored.orElseGet(() -> create(store, input, identity, source)), input);
          if (isRestored) {
            waiting.add(group);
          }
          return group;
        });
  }

  /** Patterns on several streams run together only if they read one copy of them. */
  private static String identityOn(StreamLog source, String identity) {
    return identity + (source.confluence() == null ? "" : " from " + source.id());
  }

  private static CatalogEntry create(
      Store store, PatternInput input, String identity, StreamLog source) {
    return store.put(
        null,
        Definition.hidden(KIND, "patterns on " + source.name(), Map.of(IDENTITY, identity)),
        LogSpec.derived(input.settings().output(), 0, source));
  }

  /** Starts the matchers, now that each has all its patterns, and drops those left with none. */
  void restored(Store store) {
    hiddenEntries(store)
        .filter(entry -> !groups.containsKey(identityOf(entry)))
        .forEach(store::drop);
    startWaiting();
  }

  void startWaiting() {
    waiting.forEach(Group::start);
    waiting.clear();
  }

  private static Stream<CatalogEntry> hiddenEntries(Store store) {
    return store.entries().stream().filter(entry -> entry.definition().kind().equals(KIND));
  }

  private static String identityOf(CatalogEntry entry) {
    return requireNonNull(entry.definition().properties().get(IDENTITY));
  }
}
