import japicmp.cmp.JApiCmpArchive;
import japicmp.cmp.JarArchiveComparator;
import japicmp.cmp.JarArchiveComparatorOptions;
import japicmp.filter.JavadocLikePackageFilter;
import japicmp.model.AccessModifier;
import japicmp.model.JApiClass;
import japicmp.model.JApiCompatibility;
import japicmp.model.JApiCompatibilityChange;
import japicmp.model.JApiCompatibilityChangeType;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javassist.CtBehavior;
import javassist.CtMember;
import javassist.Modifier;

/**
 * Lists what japicmp finds incompatible between a release and the tree. Its own command line cannot
 * allow new abstract methods on some interfaces and refuse them on others.
 *
 * <p>The arguments are the release's version, its folder, the tree's jars and the packages.
 */
final class Compare {
  private static final Set<JApiCompatibilityChangeType> NEW_ABSTRACT_METHOD = Set.of(
      JApiCompatibilityChangeType.METHOD_ADDED_TO_INTERFACE,
      JApiCompatibilityChangeType.METHOD_ABSTRACT_ADDED_IN_IMPLEMENTED_INTERFACE,
      JApiCompatibilityChangeType.METHOD_NOW_ABSTRACT);

  /** The manual never had users implement it, but its Javadoc was silent on that up to 0.2.0. */
  private static final String BUILDER = "io.bufferpool.BufferPool$Builder";

  public static void main(String[] arguments) throws IOException {
    String release = arguments[0];
    Path folder = Path.of(arguments[1]);
    JarArchiveComparatorOptions options = new JarArchiveComparatorOptions();
    options.setAccessModifier(AccessModifier.PROTECTED);
    Stream.of(arguments)
        .skip(3)
        .map(name -> new JavadocLikePackageFilter(name, true))
        .forEach(options.getFilters().getIncludes()::add);
    List<JApiClass> types = new JarArchiveComparator(options)
        .compare(archives(folder.resolve("api.jar").toString()), archives(arguments[2]));

    int compared = 0;
    List<String> breaks = new ArrayList<>();
    for (JApiClass type : types) {
      if (type.getOldClass().filter(old -> isVisible(old.getModifiers())).isPresent()) {
        compared++;
        breaks.addAll(breaks(type, onlyTheLibraryImplements(type, folder.resolve("src"))));
      }
    }
    if (compared == 0) {
      breaks.add("The release has no public type in these packages, so nothing was compared");
    }
    breaks.forEach(System.out::println);
    System.out.printf(
        "%s API of %s: %d types, %d incompatible changes%n",
        breaks.isEmpty() ? "PASS" : "FAIL", release, compared, breaks.size());
    System.exit(breaks.isEmpty() ? 0 : 1);
  }

  private static List<JApiCmpArchive> archives(String jars) {
    return Stream.of(jars.split(":"))
        .map(jar -> new JApiCmpArchive(new File(jar), "n.a."))
        .toList();
  }

  private static boolean isVisible(int modifiers) {
    return Modifier.isPublic(modifiers) || Modifier.isProtected(modifiers);
  }

  /** Returns a member as it was released, or else as it was added, if users could see it then. */
  private static <M extends CtMember> Optional<M> member(Optional<M> released, Optional<M> now) {
    return released.or(() -> now).filter(member -> isVisible(member.getModifiers()));
  }

  private static List<String> breaks(JApiClass type, boolean mayGainMethods) {
    String name = type.getFullyQualifiedName();
    Map<JApiCompatibility, String> parts = new LinkedHashMap<>();
    parts.put(type, name);
    parts.put(type.getSuperclass(), name + ", its superclass");
    type.getInterfaces().forEach(it -> parts.put(it, name + " as " + it.getFullyQualifiedName()));
    type.getFields().forEach(it -> member(it.getOldFieldOptional(), it.getNewFieldOptional())
        .ifPresent(field -> parts.put(it, name + "." + field.getName())));
    type.getConstructors().forEach(it -> member(it.getOldConstructor(), it.getNewConstructor())
        .map(CtBehavior::getLongName)
        .ifPresent(label -> parts.put(it, label)));
    type.getMethods().forEach(it -> member(it.getOldMethod(), it.getNewMethod())
        .map(CtBehavior::getLongName)
        .ifPresent(label -> parts.put(it, label)));

    List<String> breaks = new ArrayList<>();
    parts.forEach((part, label) -> {
      for (JApiCompatibilityChange change : part.getCompatibilityChanges()) {
        boolean compatible = change.isBinaryCompatible() && change.isSourceCompatible();
        if (!compatible && !(mayGainMethods && NEW_ABSTRACT_METHOD.contains(change.getType()))) {
          breaks.add(label + ": " + change.getType());
        }
      }
    });
    return breaks;
  }

  /** Reads the Javadoc of the release, because that is what its users were told. */
  private static boolean onlyTheLibraryImplements(JApiClass type, Path sources) throws IOException {
    String name = type.getFullyQualifiedName();
    if (name.equals(BUILDER)) {
      return true;
    }
    String source =
        Files.readString(sources.resolve(name.split("\\$")[0].replace('.', '/') + ".java"));
    Matcher declaration = Pattern.compile(
            "\\*/\\s*(public )?interface " + name.replaceAll(".*[.$]", "") + "\\b")
        .matcher(source);
    return declaration.find()
        && source
            .substring(source.lastIndexOf("/**", declaration.start()), declaration.start())
            .replaceAll("[\\s*]+", " ")
            .contains("Only the library implements this interface");
  }
}
