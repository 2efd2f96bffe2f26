package dev.tufa.adapter.catalog;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tufa.adapter.parse.Lexemes;
import dev.tufa.adapter.parse.SqlReader;
import dev.tufa.adapter.parse.SqlText;
import dev.tufa.adapter.session.Access;
import dev.tufa.storage.store.CatalogEntry;
import dev.tufa.storage.store.Definition;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes a catalog match a script of CREATE statements.
 *
 * <p>The changes are first made to an {@link Understudy}, which finds the mistakes and an order
 * that works. Then the script is stored, so that a restart finishes what a kill interrupts. If the
 * outside world still refuses a step, as when a port is taken, the steps before it are taken back.
 */
public final class Deployment {
  private static final Logger LOG = LoggerFactory.getLogger(Deployment.class);
  private static final String KIND = "DEPLOYMENT";
  private static final String STATEMENT = "statement ";
  private static final String PATH = "path ";

  /** What happens to one object. */
  public enum Action {
    CREATE,
    CHANGE,
    LEAVE,
    DROP,

    /** The script lacks it, and it stays. */
    KEEP
  }

  public record Outcome(Action action, String kind, String name) {}

  /** {@code placing} adds to an error's message where the statement was written. */
  public record Statement(String sql, UnaryOperator<String> placing) {}

  /** {@code sql} is empty for one that drops. */
  private record Step(Outcome outcome, String sql, UnaryOperator<String> placing) {}

  private final Catalog catalog;
  private final Map<String, String> paths = new TreeMap<>();
  private final Access access;
  private final Map<String, String> texts = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final List<Step> steps = new ArrayList<>();
  private Runnable afterStreams = () -> {};

  private Deployment(Catalog catalog, Access user) {
    this.catalog = catalog;
    access =
        new Access(
            user.user(),
            user.role(),
            path ->
                Path.of(
                    paths.computeIfAbsent(
                        path, same -> user.files().resolve(path).toAbsolutePath().toString())));
  }

  /** Returns what becomes of each object. With {@code isDryRun}, nothing does. */
  public static List<Outcome> apply(
      Catalog catalog, List<Statement> script, Access access, boolean prunes, boolean isDryRun) {
    synchronized (catalog) {
      Deployment deployment = new Deployment(catalog, access);
      deployment.compare(script, false);
      deployment.addOthers(prunes);
      List<Step> order = deployment.rehearse(isDryRun);
      if (!isDryRun) {
        deployment.carryOut(order);
      }
      return deployment.steps.stream().map(Step::outcome).toList();
    }
  }

  /**
   * For a model, which is applied at every start, and so must not take back what ALTER has done.
   *
   * @param afterStreams runs once the streams and tables are there, and before anything new reads
   *     them
   */
  public static void applyModel(
      Catalog catalog, List<Statement> script, Access access, Runnable afterStreams) {
    synchronized (catalog) {
      Deployment deployment = new Deployment(catalog, access);
      deployment.compare(script, true);
      boolean hasNothingToLose =
          !catalog.store().isDurable() && catalog.scope().listings().isEmpty();
      List<Step> order = hasNothingToLose ? deployment.changes() : deployment.rehearse(false);
      deployment.afterStreams = afterStreams;
      if (hasNothingToLose) {
        deployment.runAll(catalog, order);
      } else {
        deployment.carryOut(order);
      }
    }
  }

  private void compare(List<Statement> script, boolean keepsAlterations) {
    for (Statement statement : script) {
      try {
        SqlReader reader = new SqlReader(statement.sql);
        Header header = Header.read(catalog, reader);
        access.require(header.kind().role(), "CREATE " + header.kind().keyword());
        if (Set.of("STREAM", "TABLE").contains(header.kind().keyword()) && !reader.isAt("(")) {
          throw reader
              .position()
              .error(
                  ErrorCode.UNSUPPORTED,
                  "A script declares objects, and loads no rows. Write the columns in place of AS SELECT.");
        } else if (texts.put(header.name(), statement.sql) != null) {
          throw header
              .position()
              .error(ErrorCode.DUPLICATE_OBJECT, "The script defines " + header.name() + " twice.");
        }
        Listing old = catalog.scope().find(header.name()).orElse(null);
        Action action =
            old == null
                ? Action.CREATE
                : isSame(old, header, statement.sql, keepsAlterations)
                    ? Action.LEAVE
                    : Action.CHANGE;
        steps.add(
            new Step(
                new Outcome(action, header.kind().keyword(), header.name()),
                statement.sql,
                statement.placing));
      } catch (TufaException e) {
        throw located(statement.placing, e);
      }
    }
    steps.stream()
        .filter(step -> step.outcome.action == Action.LEAVE)
        .forEach(step -> texts.remove(step.outcome.name));
  }

  private boolean isSame(Listing old, Header header, String sql, boolean keepsAlterations) {
    if (!old.kind().equals(header.kind().keyword())) {
      throw header
          .position()
          .error(
              ErrorCode.DUPLICATE_OBJECT,
              "There is already the " + old.describe() + ". Choose another name, or DROP it.");
    } else if (header.ifNotExists() || old.object() instanceof Broken) {
      return header.ifNotExists()
          || (keepsAlterations && old.entry().definition().ddl().equals(sql));
    }
    List<String> words = Header.skip(catalog, new SqlReader(sql)).rest();
    Stream<String> bodies =
        Stream.concat(
            Stream.of(catalog.bodyOf(old), Header.bodyOf(catalog, Dump.of(catalog, old, access))),
            Stream.ofNullable(
                keepsAlterations
                    ? old.entry().definition().properties().get(Redefinition.DECLARED)
                    : null));
    return bodies.anyMatch(
        body ->
            SqlReader.ofAccepted(body).rest().equals(words)
                || header
                    .kind()
                    .isUnchanged(
                        old, SqlReader.ofAccepted(body), Header.skip(catalog, new SqlReader(sql))));
  }

  /** What holds rows is never pruned, and so neither is what that reads. */
  private void addOthers(boolean prunes) {
    CatalogScope scope = catalog.scope();
    Set<String> named = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    steps.forEach(step -> named.add(step.outcome.name));
    List<Listing> others =
        Lists.reverse(Dump.inOrder(scope)).stream()
            .filter(each -> !named.contains(each.name()))
            .toList();
    Set<String> holding =
        others.stream()
            .filter(each -> !prunes || catalog.kind(each.kind()).holdsRows())
            .map(Listing::name)
            .collect(Collectors.toSet());
    Set<Listing> kept = Set.copyOf(scope.beneath(holding, each -> !named.contains(each.name())));
    others.forEach(
        each ->
            steps.add(
                new Step(
                    new Outcome(
                        kept.contains(each) ? Action.KEEP : Action.DROP, each.kind(), each.name()),
                    "",
                    UnaryOperator.identity())));
  }

  /** What may fail outside Tufa comes early, and what cannot be taken back comes late. */
  private List<Step> changes() {
    return steps.stream()
        .filter(step -> step.outcome.action != Action.LEAVE && step.outcome.action != Action.KEEP)
        .sorted(Comparator.comparingInt(this::turnOf))
        .toList();
  }

  private int turnOf(Step step) {
    boolean isSource = catalog.kind(step.outcome.kind).reliance() == Reliance.LATEST_COLUMNS;
    if (step.outcome.action == Action.DROP) {
      return isSource ? 0 : 5; // Its port may be wanted.
    } else if (isStored(step)) {
      return step.outcome.action == Action.CREATE ? 1 : 2;
    }
    return isSource ? 3 : 4;
  }

  private static boolean isStored(Step step) {
    return step.outcome.kind.equals("STREAM") || step.outcome.kind.equals("TABLE");
  }

  /** Returns the changes in an order that works. */
  private List<Step> rehearse(boolean isDryRun) {
    List<Step> changes = changes();
    if (changes.isEmpty()) {
      return changes;
    }
    try (Catalog understudy = Understudy.of(catalog, texts.keySet(), !isDryRun)) {
      return runAll(understudy, changes);
    }
  }

  /** A step that fails is tried again after the others, as long as any succeeds. */
  @CanIgnoreReturnValue
  private List<Step> runAll(Catalog target, List<Step> changes) {
    List<Step> done = new ArrayList<>();
    for (List<Step> waiting = changes; !waiting.isEmpty(); ) {
      Map<Step, TufaException> failures = new LinkedHashMap<>();
      for (Step step : waiting) {
        try {
          run(target, step);
          done.add(step);
        } catch (TufaException e) {
          failures.put(step, located(step.placing, e));
        }
      }
      if (failures.size() == waiting.size()) {
        throw rootCause(failures);
      }
      waiting = List.copyOf(failures.keySet());
    }
    noteStreamsDone();
    return done;
  }

  /** Passes over the steps that fail only because they name one that did. */
  private static TufaException rootCause(Map<Step, TufaException> failures) {
    Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    failures.keySet().forEach(step -> names.add(step.outcome.name));
    return failures.entrySet().stream()
        .min(
            Comparator.comparing(
                failure ->
                    failure.getKey().sql.isEmpty()
                        || Lexemes.of(failure.getKey().sql).stream()
                            .map(word -> Lexemes.unquoted(word.group()))
                            .anyMatch(
                                word ->
                                    names.contains(word)
                                        && !word.equalsIgnoreCase(failure.getKey().outcome.name))))
        .orElseThrow()
        .getValue();
  }

  private void run(Catalog target, Step step) {
    if (!isStored(step)) {
      noteStreamsDone();
    }
    if (step.sql.isEmpty()) {
      drop(target, step.outcome);
    } else if (target
        .scope()
        .find(step.outcome.name)
        .filter(
            old ->
                old.entry().definition().ddl().equals(step.sql)
                    && !(old.object() instanceof Broken))
        .isEmpty()) {
      target.create(step.sql, access, texts);
    }
  }

  private void noteStreamsDone() {
    Runnable once = afterStreams;
    afterStreams = () -> {};
    once.run();
  }

  private void drop(Catalog target, Outcome object) {
    target.drop(new SqlReader(object.kind + " IF EXISTS " + SqlText.name(object.name)), access);
  }

  private void carryOut(List<Step> order) {
    CatalogEntry note = order.size() > 1 ? store(order) : null;
    CatalogScope before = catalog.scope();
    try {
      for (Step step : order) {
        try {
          run(catalog, step);
        } catch (TufaException e) {
          TufaException failure = located(step.placing, e);
          throw new TufaException(e.code(), failure.getMessage() + takeBack(order, before), e);
        }
      }
      noteStreamsDone();
    } finally {
      if (note != null) {
        catalog.store().drop(note);
      }
    }
  }

  /** Returns a sentence on what could not be taken back, if anything. */
  private String takeBack(List<Step> order, CatalogScope before) {
    Map<String, String> oldTexts = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    order.forEach(
        step ->
            before
                .find(step.outcome.name)
                .ifPresent(old -> oldTexts.put(old.name(), old.entry().definition().ddl())));
    List<String> left = new ArrayList<>();
    for (Step step : Lists.reverse(order)) {
      try {
        takeBack(before.find(step.outcome.name).orElse(null), step, oldTexts);
      } catch (TufaException e) {
        left.add(describe(step));
      }
    }
    return left.isEmpty()
        ? ""
        : " All has been taken back, but for " + String.join(", ", left) + ".";
  }

  private void takeBack(@Nullable Listing old, Step step, Map<String, String> oldTexts) {
    Listing now = catalog.scope().find(step.outcome.name).orElse(null);
    if (old == null) {
      if (now != null
          && now.object() instanceof Writable
          && catalog.store().log(now.entry()).endOffset() > 0) {
        throw new TufaException(ErrorCode.OBJECT_IN_USE, "It has rows by now.");
      }
      drop(catalog, step.outcome);
    } else if (now == null
        || !now.entry().definition().ddl().equals(old.entry().definition().ddl())) {
      Definition definition = old.entry().definition();
      if (now != null && now.object() instanceof Writable stored) {
        List<Integer> origins =
            requireNonNull(old.object().relation()).schema().names().stream()
                .map(stored.schema()::indexOf)
                .toList();
        new Redefinition(catalog, now, oldTexts).run(definition, origins);
      } else {
        catalog.create(definition.ddl(), access, oldTexts);
      }
    }
  }

  private CatalogEntry store(List<Step> order) {
    Map<String, String> properties = new LinkedHashMap<>();
    for (Step step : order) {
      properties.put(
          STATEMENT + properties.size(),
          String.join(
              "\0", step.outcome.action.name(), step.outcome.kind, step.outcome.name, step.sql));
    }
    paths.forEach((path, resolved) -> properties.put(PATH + path, resolved));
    return catalog.store().put(null, Definition.hidden(KIND, "deployment", properties), null);
  }

  /** At a start, once the objects are open. Each step does nothing if it has been done. */
  static void finishInterrupted(Catalog catalog) {
    for (CatalogEntry note : catalog.store().entries()) {
      if (note.definition().kind().equals(KIND)) {
        try {
          read(catalog, note.definition().properties()).run();
          LOG.info("A deployment that was interrupted has been finished.");
        } catch (TufaException e) {
          LOG.warn(
              "A deployment that was interrupted could not be finished. Apply it again. {}",
              e.getMessage());
        }
        catalog.store().drop(note);
      }
    }
  }

  private static Runnable read(Catalog catalog, Map<String, String> properties) {
    Deployment deployment = new Deployment(catalog, Access.OWNER);
    Maps.filterKeys(properties, name -> name.startsWith(PATH))
        .forEach((name, resolved) -> deployment.paths.put(name.substring(PATH.length()), resolved));
    for (String text; (text = properties.get(STATEMENT + deployment.steps.size())) != null; ) {
      String[] parts = text.split("\0", 4);
      deployment.steps.add(
          new Step(
              new Outcome(Action.valueOf(parts[0]), parts[1], parts[2]),
              parts[3],
              UnaryOperator.identity()));
      if (!parts[3].isEmpty()) {
        deployment.texts.put(parts[2], parts[3]);
      }
    }
    return () -> deployment.runAll(catalog, deployment.steps);
  }

  private static String describe(Step step) {
    return "the " + step.outcome.kind.toLowerCase(Locale.ROOT) + " " + step.outcome.name;
  }

  private static TufaException located(UnaryOperator<String> placing, TufaException error) {
    return new TufaException(error.code(), placing.apply(error.getMessage()), error);
  }
}
