package dev.tufa.adapter.catalog;

import dev.tufa.adapter.analysis.Analysis;
import dev.tufa.adapter.analysis.Analyzer;
import dev.tufa.adapter.parse.SqlReader;
import dev.tufa.adapter.parse.SqlText;
import dev.tufa.adapter.relation.Relation;
import dev.tufa.adapter.relation.ViewRelation;
import dev.tufa.adapter.session.Access;
import dev.tufa.adapter.session.FileAccess;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;

/** What a kind is given to design an object. */
public final class Creation {
  /** Why an object is designed. */
  public enum Occasion {
    CREATING,

    /** It exists, as when the data folder is opened. */
    RESTORING,

    /** It exists, and is designed only to learn whether it would still work. */
    TRYING
  }

  private final String name;
  private final SqlReader reader;
  private final Catalog catalog;
  private final Access access;
  private final Map<String, String> properties;
  private final Occasion occasion;
  private final Set<String> states = new HashSet<>();
  private volatile CatalogScope scope;

  /** What the object reads besides what its blueprint names. */
  final Set<String> dependencies = new HashSet<>();

  Creation(
      String name,
      SqlReader reader,
      Catalog catalog,
      CatalogScope scope,
      Access access,
      Map<String, String> properties,
      Occasion occasion) {
    this.name = name;
    this.reader = reader;
    this.catalog = catalog;
    this.scope = scope;
    this.access = access;
    this.properties = properties;
    this.occasion = occasion;
  }

  public String name() {
    return name;
  }

  /** It stands after the object's name. */
  public SqlReader reader() {
    return reader;
  }

  public Catalog catalog() {
    return catalog;
  }

  /**
   * The objects that exist. It never changes after the design, so any thread may go on using it.
   */
  public CatalogScope scope() {
    return scope;
  }

  public Access access() {
    return access;
  }

  /** Kept with the object: add to them at CREATE, and find them after a restart. */
  public Map<String, String> properties() {
    return properties;
  }

  public Occasion occasion() {
    return occasion;
  }

  /** Whether the object exists already, so that its text has been accepted. */
  public boolean restoring() {
    return occasion != Occasion.CREATING;
  }

  /**
   * On {@link Occasion#TRYING}, a rule adds a text for each of its saved states. Equal texts mean
   * bytes that fit.
   */
  public Set<String> states() {
    return states;
  }

  /**
   * From now on, and for this object alone, a relation's name means a view of it.
   *
   * @param query gives the view's query, from what it is to put after FROM
   */
  public Relation narrow(Relation whole, UnaryOperator<String> query) {
    String hidden = whole.name() + " (all rows)";
    CatalogScope inner = scope.withLocal(hidden, whole);
    String sql = query.apply(SqlText.name(hidden) + " AS " + SqlText.name(whole.name()));
    Analysis analysis = new Analyzer(inner, FileAccess.NONE).analyze(sql);
    analysis.dependencies().stream()
        .filter(each -> !each.equals(hidden))
        .forEach(dependencies::add);
    Relation view = new ViewRelation(whole.name(), analysis.columns(), whole.timeColumn(), sql);
    scope = inner.withLocal(whole.name(), view);
    return view;
  }
}
