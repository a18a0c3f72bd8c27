# shellcheck shell=bash
# What the scripts behind the README's commands share. They run in the top folder.

# configure_build FOLDER [CONFIGURE ARGUMENT...]: does nothing if it was last configured that way.
configure_build() {
    local folder=$1 top=$PWD
    shift
    if [ ! -x configure ]; then
        autoreconf --install 2> >(grep -v "installing '" >&2) >/dev/null || return
    fi
    [[ -f $folder/Makefile && $(cat "$folder/arguments" 2>/dev/null) == "$*" ]] && return
    # Objects that were compiled with other flags would not be made again.
    [ ! -f "$folder/Makefile" ] || make -s -C "$folder" distclean >/dev/null
    mkdir -p "$folder"
    (cd "$folder" && "$top/configure" --quiet "$@" && echo "$*" >arguments)
}

# build FOLDER [TARGET...]
build() {
    make -s --no-print-directory -j "$(nproc)" LIBTOOLFLAGS=--silent -C "$@"
}

failed_stages=()

# timed TITLE COMMAND...: runs the command between two banners, and returns its status.
timed() {
    local title=$1 start=$SECONDS status=0
    shift
    echo "==== $title"
    "$@" || status=$?
    echo "==== $title: $((SECONDS - start)) s"
    return $status
}

# stage TITLE COMMAND...: a failure is remembered for report_stages, and later stages still run.
stage() {
    timed "$@" || failed_stages+=("$1")
}

# start_stage TITLE COMMAND...: runs in the background until finish_stage shows its output.
start_stage() {
    background_title=$1 background_output=$(mktemp)
    timed "$@" >"$background_output" 2>&1 &
    background_pid=$!
}

finish_stage() {
    wait "$background_pid" || failed_stages+=("$background_title")
    cat "$background_output"
    rm "$background_output"
}

report_stages() {
    [ ${#failed_stages[@]} -eq 0 ] && echo "All passed." && return
    printf 'FAILED: %s\n' "${failed_stages[@]}" >&2
    return 1
}
