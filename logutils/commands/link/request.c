#include "logutils/commands/link/request.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/common/base/words.h"

enum { DEEPEST_RESPONSE_FILE = 8 };

/* Lists of patterns, for GCC, Clang, Intel's and NVIDIA's compilers and the MPI wrappers. */
static const char no_program[] =
    "-c -S -E -M -MM -fsyntax-only -syntax-only -shared --shared -r -nostdlib -nodefaultlibs "
    "-nostartfiles -nolibc -nativelinking -show -show-* -showme* --showme* -compile[-_]info "
    "-link[-_]info --version -version -dumpversion -dumpfullversion -dumpmachine -dumpspecs "
    "-print-* --print-* --help* -help -### -dryrun --compile --assemble --preprocess "
    "--analyze --precompile -emit-ast -EP";
static const char other_word_size[] = "-m32 -mx32";
static const char no_program_for_linker[] = "-shared --shared -Bshareable -r --relocatable";
static const char takes_value[] =
    "-o -x -I -L -D -U -J -B -T -u -z -e -MF -MT -MQ -include -imacros -isystem -iquote -idirafter "
    "-isysroot --sysroot -target -module --param -Xlinker -Xpreprocessor -Xassembler -Xclang "
    "-Xcompiler -mllvm";
static const char headers[] = "*.h *.hh *.hpp *.hxx *.H";
static const char all_static[] = "-static --static -static-pie";
static const char mpi_static[] = "-static[-_]mpi";
static const char pipes[] = "- /dev/stdin /dev/fd/* /proc/*/fd/*";
/* Not every libmpi*.a is MPI: there are libmpiP.a, libmpir.a, and the user's own libmpi_util.a. */
static const char mpi_archives[] = "libmpi.a libmpich.a libmpich_*.a";
static const char mpi_names[] = "-lmpi -lmpich -lmpich_*";

struct reading {
    bool refused, has_input, reads_pipe, compiles_headers, has_run_path;
    bool all_static, mpi_static, prefers_archives, names_mpi;
    char awaiting[16]; /* the option whose value is next */
};

static bool is_among(const char *word, const char *patterns)
{
    for (struct tt_word each; tt_next_word(&patterns, &each);) {
        char pattern[32];
        snprintf(pattern, sizeof pattern, "%.*s", (int)each.length, each.start);
        if (fnmatch(pattern, word, 0) == 0)
            return true;
    }
    return false;
}

static void read_linker_words(struct reading *reading, const char *list)
{
    /* The wrapper of an installation that is earlier on PATH has had its say. */
    reading->refused |= !reading->names_mpi && strstr(list, "/" PACKAGE "/link/libtelltale");
    for (struct tt_word each; tt_next_word(&list, &each);) {
        char word[32];
        snprintf(word, sizeof word, "%.*s", (int)each.length, each.start);
        reading->refused |= is_among(word, no_program_for_linker);
        reading->has_run_path |= is_among(word, "-rpath --rpath -rpath=* --rpath=* -R*");
        if (is_among(word, "-Bstatic -Bdynamic"))
            reading->prefers_archives = strcmp(word, "-Bstatic") == 0;
    }
}

static void read_input(struct reading *reading, const char *word)
{
    const char *file = is_among(word, "-l:*") ? word + strlen("-l:") : basename(word);
    /* The bindings for other languages count here, since their calls are wrapped too. */
    reading->names_mpi |= is_among(file, "libmpi*.a libmpi*.so* -lmpi*");
    reading->mpi_static |=
        is_among(file, mpi_archives) || (reading->prefers_archives && is_among(word, mpi_names));
    reading->reads_pipe |= is_among(word, pipes);
    reading->has_input |= !reading->compiles_headers && !is_among(word, headers);
}

static void read_word(struct reading *reading, const char *word, int depth);

/* Quotes are dropped, which is right for all the words that matter here. */
static void read_response_file(struct reading *reading, FILE *file, int depth)
{
    char *word;
    while (fscanf(file, "%*[ \t\r\n\"']") != EOF && fscanf(file, "%m[^ \t\r\n\"']", &word) == 1) {
        read_word(reading, word, depth + 1);
        free(word);
    }
    fclose(file);
}

/* A pipe must be left to the compiler, and so what it asks for is unknown. */
static FILE *open_response_file(const char *word, int depth)
{
    struct stat status;
    bool readable = *word == '@' && depth < DEEPEST_RESPONSE_FILE && stat(word + 1, &status) == 0 &&
                    S_ISREG(status.st_mode);
    return readable ? fopen(word + 1, "re") : NULL;
}

static void read_word(struct reading *reading, const char *word, int depth)
{
    FILE *response = open_response_file(word, depth);
    if (response) {
        read_response_file(reading, response, depth);
    } else if (*reading->awaiting) {
        if (strcmp(reading->awaiting, "-Xlinker") == 0)
            read_linker_words(reading, word);
        else if (strcmp(reading->awaiting, "-x") == 0)
            reading->compiles_headers = is_among(word, "*-header");
        *reading->awaiting = '\0';
    } else if (*word != '-' || is_among(word, "- -l*")) {
        reading->refused |= is_among(word, no_program) || *word == '@';
        read_input(reading, word);
    } else if (is_among(word, takes_value)) {
        snprintf(reading->awaiting, sizeof reading->awaiting, "%s", word);
    } else if (strncmp(word, "-Wl,", 4) == 0) {
        read_linker_words(reading, word + 4);
    } else {
        reading->refused |= is_among(word, no_program) || is_among(word, other_word_size);
        reading->all_static |= is_among(word, all_static);
        reading->mpi_static |= is_among(word, mpi_static);
        reading->compiles_headers |= is_among(word, "-x*-header");
    }
}

/* The wrappers of MPI libraries show their own words, which a site or a variable may have chosen.
 */
static struct reading read_added_words(char *compiler)
{
    struct reading added = {0};
    int status = -1, shown = memfd_create("shown", MFD_CLOEXEC);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, shown, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    pid_t child;
    if (shown >= 0 && posix_spawnp(&child, compiler, &actions, NULL,
                                   (char *[]){compiler, "-show", NULL}, environ) == 0)
        waitpid(child, &status, 0);
    posix_spawn_file_actions_destroy(&actions);
    FILE *words = status == 0 && lseek(shown, 0, SEEK_SET) == 0 ? fdopen(shown, "r") : NULL;
    if (words)
        read_response_file(&added, words, 0);
    else if (shown >= 0)
        close(shown);
    return added;
}

struct tt_link_request tt_read_request(int count, char *const *words)
{
    struct reading reading = {0};
    int before_mpi = 1;
    for (int i = 1; i < count; i++) {
        read_word(&reading, words[i], 0);
        before_mpi += !reading.names_mpi;
    }
    bool links_program = reading.has_input && !reading.refused && !*reading.awaiting;
    if (links_program) {
        struct reading added = read_added_words(words[0]);
        reading.all_static |= added.all_static;
        reading.mpi_static |= added.mpi_static;
        reading.has_run_path |= added.has_run_path;
    }
    enum tt_static parts = reading.all_static   ? TT_STATIC_ALL
                           : reading.mpi_static ? TT_STATIC_MPI
                                                : TT_STATIC_NONE;
    /* The shared runtime must precede every library that it wraps. An archive comes as late as it
     * can, so that the program's own libraries are searched as they would have been. */
    return (struct tt_link_request){
        .links_program = links_program,
        .reads_pipe = reading.reads_pipe,
        .has_run_path = reading.has_run_path,
        .parts = parts,
        .flags_go_before = parts == TT_STATIC_NONE ? 1 : before_mpi,
    };
}
